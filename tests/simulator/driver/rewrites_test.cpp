// The rewrites, on text alone.

#include "driver/rewrites/rewrites.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <sstream>

#include "driver/rewrites/macros.h"
#include "driver/text.h"

namespace {

using namespace cudasim::driver;

// What clang would see, without spaces, where the `@` in `marked` is the place that it refused.
std::string rewritten(Rewrite rewrite, std::string marked) {
  const size_t offset = marked.find('@');
  SourceFile file(marked.erase(offset, 1));
  if (!rewrite(file, offset)) return "unchanged";
  EXPECT_FALSE(rewrite(file, offset)) << "the driver would go on for ever";
  const std::string changed = file.changed_text();
  std::string text;
  for (const std::string_view line : lines_of(changed)) {
    if (!starts_with(line, "#line")) text += line;
  }
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  return text;
}

std::string launch(const std::string& before, const std::string& kernel,
                   const std::string& configuration) {
  std::string text = before + "::cudasim::launch_from_kernel([&]{" + kernel +
                     "<<<CUDASIM_CONFIGURE(" + configuration + ")>>>(x);});";
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  return text;
}

TEST(Launch, FindsWhereTheKernelExpressionStarts) {
  for (const std::string before :
       {"", "f();", "case 0:", "if (a > b)", "else ", "return ", "do ", "(void)",
        "x ? y() :", "for (;;)", "a < b,", "{}", "if constexpr (n)", "#define GO "}) {
    for (const std::string kernel :
         {"k", "a::b::k", "k<A<B>>", "k<(1 > 2), 4>", "table[i][j]", "this->kernels.at(1)",
          "S<T>::template k<int>", "pick<float>(n)"}) {
      EXPECT_EQ(rewritten(rewrite_launch, before + kernel + "@<<<g, b>>>(x);"),
                launch(before, kernel, "g, b"));
    }
  }
  EXPECT_EQ(rewritten(rewrite_launch, "if (a) @(*p)<<<1, 1>>>(x);"),
            launch("if (a)", "(*p)", "1, 1"));
  EXPECT_EQ(rewritten(rewrite_launch, "if (a) @::k<<<1, 1>>>(x);"),
            launch("if (a)", "::k", "1, 1"));
}

TEST(Launch, FindsWhereTheConfigurationEnds) {
  for (const std::string configuration : {"n >> 8, 1 << 8", "1, size<A<int>>(n)", "1, count<int>",
                                          "dim3{1, 2}, a > b ? a : b", "1'000, 1, 0, streams[i]"}) {
    EXPECT_EQ(rewritten(rewrite_launch, "@k<<<" + configuration + ">>>(x);"),
              launch("", "k", configuration));
  }
  EXPECT_EQ(rewritten(rewrite_launch, "@k << <1, 2 >> > (x);"), launch("", "k", "1, 2"));
}

TEST(Launch, HasItsChevronsClosedUp) {
  SourceFile file("k << <n >> 1, 2 >> > (x);");
  EXPECT_TRUE(rewrite_spaced_chevrons(file, 5));
  EXPECT_FALSE(rewrite_spaced_chevrons(file, 5));
  EXPECT_EQ(file.changed_text(), "k <<< n >> 1, 2 >>>  (x);");
}

TEST(Launch, IsNotSeenInLookalikes) {
  for (const char* text :
       {"s = \"\\\" @k<<<1, 1>>>()\";", "// @k<<<1, 1>>>();", "/* @k<<<1, 1>>>(); */",
        "s = R\"x(\" )\" @k<<<1, 1>>>())x\";", "@p = k; k<<<1, 1>>>();"}) {
    EXPECT_EQ(rewritten(rewrite_launch, text), "unchanged");
  }
}

TEST(Shared, KeepsEveryName) {
  EXPECT_EQ(rewritten(rewrite_shared_variable,
                      "{ f(); static __shared__ P<int, A> @a[N][f(1, 2)], *b; }"),
            "{f();CUDASIM_SHARED_BEGIN(a)P<int,A>a[N][f(1,2)],*b;CUDASIM_SHARED_END(a)"
            "CUDASIM_SHARED_NAME(a,a)CUDASIM_SHARED_NAME(a,b);}");
  EXPECT_PRED2(starts_with,
               rewritten(rewrite_shared_variable, "#include <a>\n__shared__ struct { S s; } @x;"),
               "#include<a>CUDASIM_SHARED_BEGIN(x)struct{Ss;}x;");
  EXPECT_PRED2(starts_with,
               rewritten(rewrite_shared_variable, "#define M(n) \\\n __shared__ S @n\nint y;"),
               "#defineM(n)CUDASIM_SHARED_BEGIN(n)\\Sn;CUDASIM_SHARED_END(n)");
}

TEST(Shared, LeavesInitialisersToBeRefused) {
  for (const char* text : {"__shared__ int @x = 0;", "__shared__ S @x{};", "__shared__ S @x(1);"}) {
    EXPECT_EQ(rewritten(rewrite_shared_variable, text), "unchanged");
  }
}

TEST(Asm, DoublesOnlyThePercentsOfRegisters) {
  EXPECT_EQ(rewritten(rewrite_register_names,
                      "asm(\"%0,%@laneid,%%tid.x,%l1\"\n\"%clock\" : \"=r\"(a %bc));"),
            "asm(\"%0,%%laneid,%%tid.x,%l1\"\"%%clock\":\"=r\"(a%bc));");
}

TEST(Macro, AnArgumentIsFollowedIntoTheDefinition) {
  const std::string text =
      "#define GO2(a, k) k\n#define GO(a, k) \\\r\n kk(a); k<<<1, 1>>>()\nk; GO(f(1, 2), child);";
  const SourceFile file(text);
  EXPECT_EQ(uses_of(macro_argument_at(file, text.find("child")), file),
            std::vector{text.find("k<<<")});
}

// Each `~` of the text with its line and column, as clang counts them.
std::string marks_in(const std::string& text) {
  std::ostringstream marks;
  long number = 1;
  for (const std::string_view line : lines_of(text)) {
    for (size_t i = 0; i < line.size(); ++i) {
      if (line[i] == '~') marks << number << ':' << i << ' ';
    }
    number = starts_with(line, "#line ") ? leading_number(after(line, " ")) : number + 1;
  }
  return marks.str();
}

TEST(Property, AnyTextIsSurvivedAndKeepsItsLinesAndColumns) {
  const std::vector<std::string> pieces = {"k<<<1, ~n>>>(~x)",
                                           "__shared__ S a[~1], b",
                                           ";",
                                           ";\n",
                                           "\r\n",
                                           " ",
                                           "{",
                                           "}",
                                           "(",
                                           ")",
                                           "<",
                                           ">",
                                           "::",
                                           "k",
                                           "~",
                                           "/* ; */",
                                           "// (\n",
                                           "'",
                                           "R\"(",
                                           "\\\n",
                                           "=",
                                           "\t"};
  std::mt19937 random(1);
  int changes = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (int i = 0; i < 8; ++i) text += pieces[random() % pieces.size()];
    SourceFile file(text);
    for (const Rewrite rewrite : {rewrite_spaced_chevrons, rewrite_launch, rewrite_shared_variable,
                                  rewrite_register_names}) {
      for (int i = 0; i < 4; ++i) changes += rewrite(file, random() % (text.size() + 1));
    }
    ASSERT_EQ(marks_in(file.changed_text()), marks_in(text)) << text;
  }
  EXPECT_GT(changes, 500);
}

}  // namespace
