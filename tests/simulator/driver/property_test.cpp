// Properties that hold for any input, tried on seeded random ones.

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "helpers.h"
#include "host_and_device.h"

namespace {

using cudasim::compiler::Code;
using cudasim::compiler::Error;
using Random = std::mt19937;
using Texts = std::vector<std::string>;

constexpr unsigned seeds = 300;

// Each `@` becomes a landmark: a word that names the line it is on.
const Texts cuda_pieces = {
    "template <class T, int n> __global__ void __launch_bounds__(256, 2) k(T* p, int m = @) { @; }",
    "__global__ void k() { __shared__ alignas(16) float a[@][3], *b; @ = __func__; }",
    "namespace n { extern __shared__ int s[]; __constant__ float c[@] = {@, 2}; }",
    "__device__ int f(int x) { static int n = @; asm volatile(\"trap;\" : \"=r\"(x)); return @; }",
    "void f() { switch (@) { case 0: n::k<A<B>, 2><<<dim3(@, 2), @ >> 1>>>(@, g(@)); } }",
    "void f() { if (@) (*p)<<<1, @>>>([=] __host__ __device__(int i) { return @; }); }",
};

const Texts plain_pieces = {
    "template <class T> S& operator<<<T>(S& s, A<B<C<T>>> x) { return s << @ << (1 >> 2); }",
    "const char* s = \"__global__ k<<<1, 1>>>() \\\\\"; char q = '\\''; long n = 1'000'000 + @;",
    "auto r = R\"(__shared__ int x;\n\" <<<)\"; int my__device__ = @;",
    "struct S { int f() __asm__(\"g\"); __attribute__((__noinline__)) void h() { @; } };",
};

const Texts gaps = {" ",          "\n",         "\r\n", "\t ", " /* >>> ; } */ ",
                    " // k<<<\n", " /*\n\"*/ ", "\n\n"};

const std::string& pick(const Texts& texts, Random& random) {
  return texts[random() % texts.size()];
}

std::string random_program(const Texts& pieces, Random& random) {
  std::string program;
  for (int i = 0; i < 5; ++i) program += pick(pieces, random) + '\n';
  return program;
}

std::string with_random_gaps(const std::string& program, Random& random) {
  const Code code(program, "test.cu");
  std::string spaced;
  for (int i = 0; i < code.size(); ++i) {
    spaced += random() % 3 == 0 ? pick(gaps, random) : std::string(code[i].gap);
    spaced += code[i].text;
  }
  return spaced;
}

std::string with_landmarks(const std::string& program) {
  std::string marked;
  int line = 1;
  for (const char c : program) {
    marked += c == '@' ? "line_" + std::to_string(line) : std::string(1, c);
    line += c == '\n';
  }
  return marked;
}

std::string mutated(std::string text, Random& random) {
  const std::string symbols = "<>(){}[];,:\"'\\#R \n";
  for (unsigned edits = 1 + random() % 4; edits > 0 && !text.empty(); --edits) {
    const size_t at = random() % text.size();
    switch (random() % 3) {
      case 0:
        text.erase(at, 1 + random() % 12);
        break;
      case 1:
        text.insert(at, 1, symbols[random() % symbols.size()]);
        break;
      default:
        text.insert(at, text.substr(random() % text.size(), 20));
    }
  }
  return text;
}

long count_lines(const std::string& text) { return std::count(text.begin(), text.end(), '\n'); }

// Broken input may be refused, but only with an Error that names a place.
void expect_translation_or_error(const std::string& text, const std::string& other_side) {
  try {
    EXPECT_EQ(count_lines(translated(text)), count_lines(text)) << text;
    merge_host_and_device(Code(text, "test.cu"), Code(other_side, "test.cu"));
  } catch (const Error& error) {
    EXPECT_PRED2(contains, error.what(), "test.cu:") << text;
  }
}

TEST(Property, EveryTokenKeepsItsLine) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Random random(seed);
    const std::string source =
        with_landmarks(with_random_gaps(random_program(cuda_pieces, random), random));
    const std::string result = translated(source);
    const Code code(result, "test.cu");
    int landmarks = 0;
    for (int i = 0; i < code.size(); ++i) {
      if (code.is(i, "parameters"))
        i = code.partner(i + 1);  // a kernel's list, repeated in its body
      if (code[i].text.substr(0, 5) != "line_") continue;
      ASSERT_EQ(code[i].text, "line_" + std::to_string(code[i].line)) << source;
      ++landmarks;
    }
    ASSERT_GE(landmarks, 10) << source;
  }
}

TEST(Property, PlainCppIsUnchanged) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Random random(seed);
    const std::string source =
        with_landmarks(with_random_gaps(random_program(plain_pieces, random), random));
    ASSERT_EQ(translated(source), source);
  }
}

TEST(Property, SpacingAndCommentsChangeNothing) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Random random(seed);
    const std::string source = with_landmarks(random_program(cuda_pieces, random));
    const std::string spaced = with_random_gaps(source, random);
    ASSERT_EQ(tokens_of(translated(spaced)), tokens_of(translated(source))) << spaced;
  }
}

TEST(Property, MergingAFileWithItselfChangesNothing) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Random random(seed);
    const std::string source =
        with_landmarks(random_program(cuda_pieces, random) + random_program(plain_pieces, random));
    const Code code(source, "test.cu");
    ASSERT_EQ(tokens_of(merge_host_and_device(code, code)), tokens_of(source));
  }
}

TEST(Property, CutInputIsSurvived) {
  for (const Texts& pieces : {cuda_pieces, plain_pieces}) {
    for (const std::string& piece : pieces) {
      for (size_t cut = 0; cut < piece.size(); ++cut) {
        expect_translation_or_error(piece.substr(0, cut), piece);
        expect_translation_or_error(piece.substr(cut), piece);
      }
    }
  }
}

TEST(Property, MutatedInputIsSurvived) {
  for (unsigned seed = 0; seed < 20 * seeds; ++seed) {
    Random random(seed);
    const std::string source =
        with_landmarks(pick(cuda_pieces, random) + pick(plain_pieces, random));
    expect_translation_or_error(mutated(source, random), mutated(source, random));
  }
}

}  // namespace
