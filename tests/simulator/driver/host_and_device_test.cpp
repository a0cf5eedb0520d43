#include "host_and_device.h"

#include <gtest/gtest.h>

#include "helpers.h"

namespace {

using cudasim::compiler::Code;

std::string merged(const std::string& host, const std::string& device) {
  return merge_host_and_device(Code(host, "test.cu"), Code(device, "test.cu"));
}

#define EXPECT_MERGE(host, device, both) \
  EXPECT_EQ(tokens_of(merged(host, device)), without_spaces(both))
#define EXPECT_NO_MERGE(host, device, what)                     \
  EXPECT_PRED2(contains, refusal([] { merged(host, device); }), \
               "77 test.cu:1: the simulator does not support " what)

TEST(HostAndDevice, EachFunctionGetsItsOwnSide) {
  EXPECT_MERGE("__global__ void k() { H; } int main() { H; }",
               "__global__ void k() { D; } int main() { D; }",
               "__global__ void k() { D; } int main() { H; }");
  EXPECT_MERGE(
      "namespace n { struct S : B<1> { public: __host__ __device__ S() : a{1} { H; } int a; }; }",
      "namespace n { struct S : B<1> { public: __host__ __device__ S() : a{1} { D; } int a; }; }",
      "namespace n { struct S : B<1> { public: __host__ __device__ S() : a{1} "
      "{ if (::cudasim::on_device()) { D; } else { H; } } int a; }; }");
  EXPECT_MERGE("void f() { H; g([] __device__ () { H; }); }",
               "void f() { D; g([] __device__ () { D; }); }",
               "void f() { H; g([] __device__ () { D; }); }");
}

TEST(HostAndDevice, GuardedDeclarationsKeepTheirOrder) {
  EXPECT_MERGE("int a; int h; int z;", "int a; __device__ int d() {} int z;",
               "int a; int h; __device__ int d() {} int z;");
  EXPECT_MERGE("__device__ double atomicAdd(double*, double) {} int z;", "int z;", "int z;");
  EXPECT_MERGE("int a; int b;", "int b; int needs_b; int a;", "int a; int b; int needs_b;");
}

TEST(HostAndDevice, TokensKeepTheirLines) {
  const std::string text =
      merged("__device__ void f() {\nH;\n\n}", "__device__ void f() {\n\nD;\n}");
  const Code code(text, "other.cu");
  EXPECT_EQ(code.spelling({6, 7}), "D");
  EXPECT_EQ(code.location(6), "test.cu:3");
}

TEST(HostAndDevice, TwoMeaningsAreRefusedByName) {
  EXPECT_NO_MERGE("constexpr int tile = 16;", "constexpr int tile = 32;", "`tile`");
  EXPECT_NO_MERGE("using Real = double;", "using Real = float;", "`Real`");
  EXPECT_NO_MERGE("struct S { long a; };", "struct S { int a; };", "`a`");
  EXPECT_NO_MERGE("enum { n = 1 };", "enum { n = 2 };", "an enum");
  EXPECT_NO_MERGE("constexpr int n() { return 1; }", "constexpr int n() { return 2; }",
                  "a constexpr function");
  EXPECT_NO_MERGE("__global__ void k() {}", "", "a kernel");
}

}  // namespace
