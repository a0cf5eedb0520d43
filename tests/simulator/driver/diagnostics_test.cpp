// What nvcc refuses fails at the user's line, once, and what it accepts builds.

#include <regex>

#include "workspace.h"

namespace {

using Diagnostics = Workspace;

TEST_F(Diagnostics, CompileErrorsNameTheUsersLine) {
  write("k.cuh", "__global__ void k(int) {\n  __shared__ int x[4];\n  x[0] = missing;\n}\n");
  write("a.cu", "#include \"k.cuh\"\nint main() {\n  k<<<1,\n      1>>>(\n  absent);\n}\n");
  const Result result = cudasim("a.cu");
  expect_failure(result, 1, "k.cuh:3:10:");
  EXPECT_PRED2(has, result.err, "a.cu:5:3:");
  EXPECT_EQ(result.out, "");
}

TEST_F(Diagnostics, EachAppearsOnce) {
  const Result result = compile("#warning mind\n__device__ int f() { return not_there; }");
  EXPECT_EQ(count(result.err, "warning: "), 1) << result.err;
  EXPECT_EQ(count(result.err, "error"), 1) << result.err;
  expect_failure(compile("#ifdef __CUDA_ARCH__\nmissing x;\n#endif"), 1, "a.cu:2:1: error");
  expect_output(compile("void f(void* p) { cudaFree(p); }"), "");
}

TEST_F(Diagnostics, HostCodeIsRefusedInAKernel) {
  const std::string start =
      "#include <algorithm>\n#include <iostream>\nint helper();\n"
      "constexpr int one() { return 1; }\n__global__ void k(int* p) {\n  ";
  expect_failure(compile(start + "*p = helper(); }"), 1, "a.cu:6:8: error");
  expect_failure(compile(start + "std::cout << *p; }"), 1, "a.cu:6:");
  expect_failure(compile(start + "*p = std::min(*p, 1); }"), 1, "a.cu:6:8: error");
  expect_failure(compile(start + "*p = one(); }"), 1, "a.cu:6:8: error");
  expect_failure(compile(start + "int a[*p]; }"), 1, "a.cu:6:");
  expect_output(compile(start + "*p = std::min(*p, one()); }", "--expt-relaxed-constexpr"), "");
}

TEST_F(Diagnostics, ALambdaForAKernelMustSayDevice) {
  const std::string start = R"(template <class F> __global__ void k(F f) { [&] { f(1); }(); }
    template <class T> void run(T) {
      k<<<1, 1>>>([])",
                    end = R"( (auto x) { [&] { ++x; }(); }); }
    int main() { run(1); })";
  expect_failure(compile(start + end), 1, "a.cu:3:");
  expect_output(compile(start + " __device__" + end), "");
  expect_output(compile(start + " __host__ __device__" + end), "");
}

TEST_F(Diagnostics, StaticSharedMemoryEndsAt48KiBForEachKernel) {
  const std::string source =
      R"(__device__ void helper(int i) { __shared__ double b[2048]; b[i] = 1; }
    __global__ void other(int i) { __shared__ char c[49152]; c[i] = 1; }
    __global__ void k(int i) { __shared__ int a[WORDS]; a[i] = 1; helper(i); other<<<1, 1>>>(i); })";
  expect_output(compile(source, "-DWORDS=8192"), "");
  expect_failure(compile(source, "-DWORDS=8193"), 1, "a.cu:3:1: error: k(int) has 49156 bytes");
}

TEST_F(Diagnostics, AnUndefinedDeviceFunctionFailsToLink) {
  const Result result =
      build_and_run("__device__ int f(int);\n__global__ void k() { f(1); }\nint main() {}");
  // Newer linkers put an offset after the line.
  const std::string message = " undefined reference to `__device__ f(int)'";
  const std::regex offset(R"(\(\.text\+0x[0-9a-f]+\):)");
  EXPECT_EQ(result.status, 1);
  EXPECT_PRED2(has, std::regex_replace(result.err, offset, ""), "a.cu:2:" + message);
}

TEST_F(Diagnostics, WideDivisionBuildsOrAsksForANewerClang) {
  const Result result = compile("__global__ void k(__int128* p) {\n  p[0] /= p[1]; }");
  if (result.status != 0) expect_failure(result, 77, "a.cu:2: this clang cannot divide");
}

TEST_F(Diagnostics, WhatNvccLetsPassBuilds) {
  expect_output(compile(R"(#include <cinttypes>
    #include <utility>
    void take(char*);
    __global__ void k(long n, int* p) {
      register int narrowed[] = {n};
      *p = std::move(narrowed[0]);
    }
    void f(int n, int64_t big) {
      float sized[n];
      dim3 grid{n, n};
      take("text");
      printf("%"PRId64, big);
    })"),
                "");
}

TEST_F(Diagnostics, RewritesKeepLinesAndColumns) {
  const std::string start =
      "struct S { int v = 1; };\n__global__ void k(int) {\n  __shared__ S s; k<<<1, 1>>>(0);";
  const Result result = compile(start + " missing;\n  absent; }");
  expect_failure(result, 1, "a.cu:3:35: error");
  EXPECT_PRED2(has, result.err, "a.cu:4:3: error");
  EXPECT_EQ(count(result.err, "error: "), 2) << result.err;
  expect_failure(compile(start + " __shared__ int x = 0; }"), 1,
                 "a.cu:3:50: error: initialization");
}

}  // namespace
