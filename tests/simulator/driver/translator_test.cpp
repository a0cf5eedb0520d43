#include <gtest/gtest.h>

#include "helpers.h"

namespace {

#define EXPECT_GIVES(source, part) \
  EXPECT_PRED2(contains, without_spaces(translated(source)), without_spaces(part))
#define EXPECT_UNCHANGED(source) EXPECT_EQ(translated(source), source)
#define EXPECT_REFUSED(source, message) \
  EXPECT_PRED2(contains, refusal([] { translated(source); }), message)

TEST(Launch, FindsWhereTheKernelExpressionStarts) {
  for (const std::string before :
       {"", "f();", "case 0:", "if (a > b)", "else ", "return ", "do ", "(void)",
        "x ? y() :", "for (;;)", "a < b,", "{}", "if constexpr (n)", "[[likely]]"}) {
    for (const std::string kernel :
         {"k", "a::b::k", "k<A<B>>", "k<(1 > 2), 1 << 4>", "table[i][j]", "this->kernels.at(1)",
          "S<T>::template k<int>", "pick<float>(n)", "decltype(s)::k"}) {
      EXPECT_GIVES(before + kernel + "<<<g, b>>>(x);",
                   before + "(::cudasim::push_launch(g, b), " + kernel + "(x));");
    }
  }
  EXPECT_GIVES("if (a) (*p)<<<1, 1>>>();", "if (a) (::cudasim::push_launch(1, 1), (*p)());");
  EXPECT_GIVES("if (a) ::k<<<1, 1>>>();", "if (a) (::cudasim::push_launch(1, 1), ::k());");
}

TEST(Launch, FindsWhereTheConfigurationEnds) {
  for (const std::string configuration :
       {"n >> 8, 1 << 8", "1, size<A<B<int>>>(n)", "1, count<int>", "dim3{1, 2}, a > b ? a : b",
        "1, 1, 0, streams[i]"}) {
    EXPECT_GIVES("k<<<" + configuration + ">>>(x);", "push_launch(" + configuration + "), k(x));");
  }
  EXPECT_GIVES("k << <1, 2 >> > (x);", "push_launch(1, 2), k(x));");
  EXPECT_GIVES("a<<<1, 2>>>(), b<<<3, 4>>>();", "a()), (::cudasim::push_launch(3, 4), b());");
}

TEST(Launch, IsNotSeenInLookalikes) {
  EXPECT_UNCHANGED("friend S& operator<<<T>(S&, A<B<C<T>>>(x));");
  EXPECT_UNCHANGED(
      "s = \"k<<<1, 1>>>() \\\" __global__\"; // k<<<1, 1>>>()\n /* __shared__ int x; */");
  EXPECT_UNCHANGED("s = R\"x(\" )\" k<<<1, 1>>>()\n# 1 \"f\"\n)x\";");
  EXPECT_GIVES("n = 1'000; c = '\"'; k<<<1, 1>>>();", "push_launch");
}

TEST(Launch, MalformedIsAnErrorAtItsLine) {
  EXPECT_REFUSED("\n\nk<<<1, 1>>(x);", "1 test.cu:3: error: a launch is written");
  EXPECT_REFUSED("k<<<1, 1>>>;", "a launch is written");
  EXPECT_REFUSED("# 40 \"my \\\"dir\\\"/caf\\303\\251.cuh\" 1\n; <<<1, 1>>>();",
                 "my \"dir\"/café.cuh:40: error: expected the name");
}

TEST(Kernel, WrapsOnlyDefinitions) {
  EXPECT_GIVES("__global__ void k(S s = {}) { f(); }", "void parameters(S s = {});");
  EXPECT_GIVES("__global__ void k(S s = {}) { f(); }",
               "::cudasim::run_kernel(__func__, 0, [=]() mutable -> void { f(); }); }");
  EXPECT_GIVES("__global__ void k(); void f() {}", "void k(); void f() {}");
  EXPECT_REFUSED("__global__ int k() { return 1; }", "must return void");
}

TEST(Kernel, CapturesReferencesAsReferences) {
  EXPECT_GIVES("__global__ void k(A<N & M, 1>& a, int (&b)[4], int c = d & e, T&&... f) {}",
               "[=, &a, &b, &f...]");
  EXPECT_GIVES("__global__ void k(int&, void (*f)(int& x)) {}", "[=]");
}

TEST(UncheckedCall, IsAStatementOfItsOwn) {
  EXPECT_GIVES("void f() { if (p) cudaFree(p); }", "::cudasim::Unchecked(), cudaFree(p);");
  EXPECT_GIVES("void f() { a ? cudaFree(p) : cudaFree(q); }", "a ? cudaFree(p) : cudaFree(q);");
  EXPECT_GIVES("int f() { e = cudaFree(p); (void)cudaFree(q); return cudaFree(r); }",
               "e = cudaFree(p); (void)cudaFree(q); return cudaFree(r);");
}

TEST(Kernel, CannotBeCalledLikeAFunction) {
  EXPECT_REFUSED("__global__ void k() {}\nint main() { k<<<1, 1>>>(); k(); }",
                 "1 test.cu:2: error: a kernel must be launched");
  EXPECT_REFUSED("template <int> __global__ void __launch_bounds__(1) k();\nvoid f() { k<2>(); }",
                 "write k<<<");
  EXPECT_GIVES("__global__ void k(int*); void k(); void f() { k(); }", "void f() { k(); }");
}

TEST(Kernel, ReadsItsAttributesOnEitherSide) {
  EXPECT_GIVES("__launch_bounds__(C<1, 2>::n, 4) __global__ void k() {}",
               "first_bound(C<1, 2>::n, 4), [=]");
  EXPECT_GIVES("__global__ void __launch_bounds__(64) k() {}",
               "::cudasim::run_kernel(__func__, ::cudasim::first_bound(64)");
  EXPECT_GIVES("__global__ void __cluster_dims__(2) k() {}",
               "unsupported(\"thread block clusters\")");
}

TEST(Shared, FindsEveryName) {
  for (const std::string declaration :
       {"int x", "volatile unsigned long x[N][M + 1]", "float a, *x, b", "Pair<int, A<B>> x",
        "float (*x)[4]", "typename T::Storage x", "struct { int a, b; } x[2]",
        "union U { int a; } x", "struct S x", "alignas(16) char x[4]",
        "char x[4] __attribute__((aligned(16)))", "decltype(a + b) x", "int (*x)(int a)"}) {
    EXPECT_GIVES("{ __shared__ " + declaration + "; }", "& x = *");
  }
}

TEST(Shared, RefusesWhatNvccRefuses) {
  EXPECT_REFUSED("{ __shared__ int x = 0; }",
                 "1 test.cu:1: error: a __shared__ variable cannot have an initializer");
  EXPECT_REFUSED("{ __shared__ int x }", "expected a named variable");
}

TEST(DeviceVariable, IsToldFromAFunction) {
  for (const std::string declaration :
       {"int x", "int x(5)", "int x{5}", "float a = f<1, 2>(), x[] = {1, 2}",
        "float (*x)(float) = f", "S<int> x"}) {
    EXPECT_GIVES("__device__ " + declaration + ";", "sizeof(x), \"x\", ::cudasim::Space::device");
  }
  for (const std::string declaration :
       {"int f();", "int f(int a) { return a; }", "S operator,(S, S);", "float (*f())(float);",
        "S() : a{1}, b(2) {}", "~S() = default;", "extern int x;"}) {
    EXPECT_EQ(translated("__device__ " + declaration), " " + declaration);
  }
  EXPECT_GIVES("typedef __device__ int (*F)(int); int y;", "(*F)(int); int y;");
  EXPECT_GIVES("template <int n, class = If<n < 4>> __device__ int f() {} int y;", "f() {} int y;");
  EXPECT_EQ(translated("auto f = [=] __device__ { return 1; };"), "auto f = [=]  { return 1; };");
}

TEST(DeviceVariable, KnowsItsSpace) {
  EXPECT_GIVES("__device__ __constant__ int x;", "Space::constant");
  EXPECT_GIVES("namespace n { __device__ __managed__ int x; }", "Space::managed");
  EXPECT_GIVES("__device__ int f() { static int calls; return ++calls; }",
               "\"calls\", ::cudasim::Space::device");
  EXPECT_REFUSED("void f() { __constant__ int x; }", "at file scope");
  EXPECT_REFUSED("template <class T> __device__ T x;", "77 test.cu:1");
}

TEST(Asm, BecomesUnsupportedOnlyInUserStatements) {
  EXPECT_GIVES("{ if (a) asm volatile(\"mov.u32 %0, %%laneid;\" : \"=r\"(x)); }",
               "{ if (a) ::cudasim::unsupported(\"inline PTX\"); }");
  EXPECT_GIVES("{ asm(\"\" \"trap;\"); }", "inline PTX");
  EXPECT_UNCHANGED("{ asm volatile(\"\" ::: \"memory\"); }");
  EXPECT_UNCHANGED("void f() __asm__(\"g\");");
  EXPECT_UNCHANGED("# 1 \"/usr/include/x.h\" 1 3 4\n{ __asm__(\"pause\"); }");
}

TEST(Pragma, OnlyNvccsAreDropped) {
  EXPECT_EQ(translated("#pragma unroll 4\n#pragma pack(1)\n"), "\n#pragma pack(1)\n");
}

TEST(Noinline, IsLeftAloneInsideAnAttribute) {
  EXPECT_UNCHANGED("__attribute__((__noinline__, cold)) void f();");
  EXPECT_GIVES("int __noinline__ f();", "int  f();");
}

}  // namespace
