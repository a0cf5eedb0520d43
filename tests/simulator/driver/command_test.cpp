// The driver's command line, and the tools that it looks for.

#include "workspace.h"

namespace {

using Command = Workspace;

TEST_F(Command, BuildsSeveralFilesWithNvccsFlags) {
  write("inc/k.cuh", "extern __device__ int base;\n__global__ void k(int* p);\nint twice(int);\n");
  write(
      "k.cu",
      "#include <k.cuh>\n__device__ int base = BASE;\n__global__ void k(int* p) { *p = base; }\n");
  write("twice.cpp", "int twice(int x) { return 2 * x; }\n");
  write("main.cu",
        "\xEF\xBB\xBF#include \"k.cuh\"\r\nint main() {\r\n int* p; cudaMallocManaged(&p, 4);\r\n "
        "k << <1, 1 >> > (p);\r\n"
        " cudaDeviceSynchronize(); printf(\"%d\", twice(*p));\r\n}");
  const Result result = cudasim(
      "-O3 -arch=sm_90 -gencode arch=compute_75,code=sm_75 -lineinfo -rdc=true -std=c++14 "
      "-Xcompiler -Wall,-Wextra "
      "-Iinc -D BASE=21 main.cu k.cu twice.cpp -lcublas -lm -o program --depfile deps && "
      "./program");
  EXPECT_EQ(result.err, "");
  EXPECT_EQ(result.out, "42");
  EXPECT_PRED2(has, read("deps"), "my\\ cuda\\ (1)");
  EXPECT_PRED2(has, read("deps"), "inc/k.cuh");
}

TEST_F(Command, BadCommandLinesAreStatus2) {
  write("a.cu", "int main() {}");
  expect_failure(cudasim("absent.cu"), 2, "absent.cu");
  expect_failure(cudasim("a.cu --frobnicate"), 2, "--frobnicate");
  expect_failure(cudasim("a.cu -o"), 2, "needs a value");
  expect_failure(cudasim("a.cu -o ./a.cu"), 2, "overwrite");
  expect_failure(cudasim("a.cu --arch sm_70"), 2, "sm_75, sm_80, sm_86, sm_89, sm_90, not 'sm_70'");
  expect_failure(cudasim("a.cu", "CUDASIM_ARCH=90"), 2, "CUDASIM_ARCH");
  expect_failure(cudasim("a.cu -fmad=no"), 2, "--fmad");
  expect_failure(cudasim("--ptx a.cu a.cu"), 2, "one source file");
  expect_failure(cudasim(""), 2, "no input");
}

TEST_F(Command, LinksObjectsThatWereCompiledApart) {
  write("f.cu", "__device__ int f(int x) { return x + 1; }");
  write("c.c", "int forty_one(void) { int class = 41; return class; }");
  write("main.cu", R"(__device__ int f(int);
    extern "C" int forty_one();
    __global__ void k(int x) { printf("%d", f(x)); }
    int main() { k<<<1, 1>>>(forty_one()); cudaDeviceSynchronize(); })");
  for (const std::string source : {"f.cu", "c.c", "main.cu"})
    expect_output(cudasim("-c " + source), "");
  expect_output(cudasim("main.o f.o c.o && ./a.out", "CUDASIM_CLANG=absent"), "42");
}

TEST_F(Command, OnlyItsOwnOptionChoosesTheGpu) {
  write("a.cu", R"(__global__ void k() {
    #ifdef __CUDA_ARCH__
      printf("%d", __CUDA_ARCH__);
    #endif
    }
    int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); })");
  expect_output(cudasim("a.cu -arch=sm_75 && ./a.out", "CUDASIM_ARCH="), "900");
  expect_output(cudasim("a.cu && ./a.out", "CUDASIM_ARCH=sm_86"), "860");
  expect_output(cudasim("a.cu --arch sm_75 && ./a.out", "CUDASIM_ARCH=sm_86"), "750");
}

TEST_F(Command, ChoosesTheDefaultStream) {
  const std::string source = "static_assert(CUDA_API_PER_THREAD_DEFAULT_STREAM);";
  EXPECT_EQ(compile(source, "--default-stream per-thread").status, 0);
  EXPECT_EQ(compile(source, "--default-stream legacy").status, 1);
}

TEST_F(Command, NamesThePackageWithoutAClangThatWillDo) {
  write("a.cu", "int main() {}");
  for (const std::string version : {"9", "13"}) {
    write("bin/clang++-" + version, "#!/bin/sh\necho /lib/clang/" + version + ".0.1\n");
  }
  ASSERT_EQ(shell("chmod +x bin/*").status, 0);
  expect_failure(cudasim("a.cu", "CUDASIM_CLANG= PATH=nowhere"), 77, "apt-get install clang");
  expect_failure(cudasim("a.cu", "CUDASIM_CLANG= PATH=bin"), 77, "clang++-13 is too old");
  expect_failure(cudasim("a.cu", "CUDASIM_CLANG=absent"), 77, "CUDASIM_CLANG is absent");
}

}  // namespace
