// Runs the real driver, in a folder with an awkward name.

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "helpers.h"

namespace {

namespace fs = std::filesystem;

struct Outcome {
  int status;
  std::string out, err;
};

class Driver : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "my cuda (1) XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
  }
  void TearDown() override { fs::remove_all(folder_); }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << text;
  }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder_ / name).rdbuf();
    return text.str();
  }

  Outcome shell(const std::string& command) const {
    const int status =
        std::system(("cd '" + folder_.string() + "' && { " + command + "; } >out 2>err").c_str());
    return {WEXITSTATUS(status), read("out"), read("err")};
  }

  Outcome cudasim(const std::string& arguments) const {
    return shell("'" CUDASIM_DRIVER "' " + arguments);
  }

  Outcome build_and_run(const std::string& source) const {
    write("a.cu", source);
    return cudasim("a.cu && ./a.out");
  }

  fs::path folder_;
};

void expect_failure(const Outcome& outcome, int status, const std::string& message) {
  EXPECT_EQ(outcome.status, status) << outcome.err;
  EXPECT_PRED2(contains, outcome.err, message);
}

TEST_F(Driver, BuildsSeveralFilesWithNvccsFlags) {
  write("inc/k.cuh", "extern __device__ int base;\n__global__ void k(int* p);\nint twice(int);\n");
  write(
      "k.cu",
      "#include <k.cuh>\n__device__ int base = BASE;\n__global__ void k(int* p) { *p = base; }\n");
  write("twice.cpp", "int twice(int x) { return 2 * x; }\n");
  write("main.cu",
        "\xEF\xBB\xBF#include \"k.cuh\"\r\nint main() {\r\n int* p; cudaMallocManaged(&p, 4);\r\n "
        "k << <1, 1 >> > (p);\r\n"
        " cudaDeviceSynchronize(); printf(\"%d\", twice(*p));\r\n}");
  const Outcome result = cudasim(
      "-O3 -arch=sm_90 -gencode arch=compute_75,code=sm_75 -lineinfo -rdc=true -std=c++14 "
      "-Xcompiler -Wall,-Wextra "
      "-Iinc -D BASE=21 main.cu k.cu twice.cpp -lcublas -lm -o program --depfile deps && "
      "./program");
  EXPECT_EQ(result.err, "");
  EXPECT_EQ(result.out, "42");
  EXPECT_PRED2(contains, read("deps"), "my\\ cuda\\ (1)");
  EXPECT_PRED2(contains, read("deps"), "inc/k.cuh");
}

TEST_F(Driver, NamesWhatReplacedARemovedFeature) {
  expect_failure(build_and_run("texture<float, 1> image;"), 1,
                 "a.cu:1: error: texture has been removed");
  expect_failure(build_and_run("__device__ int f() { return __ballot(1); }"), 1,
                 "use __ballot_sync");
}

TEST_F(Driver, RefusesFragmentsOfNewerGpus) {
  expect_failure(
      build_and_run("#include <cuda_bf16.h>\n#include <mma.h>\nusing namespace nvcuda::wmma;\n"
                    "fragment<matrix_a, 16, 16, 16, __nv_bfloat16, row_major> a;"),
      77, "a.cu:4: the simulator does not support WMMA on bfloat16");
}

TEST_F(Driver, CompileErrorsNameTheUsersLine) {
  write("k.cuh", "__global__ void k(int) {\n  __shared__ int x[4];\n  x[0] = missing;\n}\n");
  write("a.cu", "#include \"k.cuh\"\nint main() {\n  k<<<1,\n      1>>>(\n  absent);\n}\n");
  const Outcome result = cudasim("a.cu");
  expect_failure(result, 1, "k.cuh:3:");
  EXPECT_PRED2(contains, result.err, "a.cu:5:");
  EXPECT_EQ(result.out, "");
}

TEST_F(Driver, BadCommandLinesAreStatus2) {
  write("a.cu", "int main() {}");
  expect_failure(cudasim("absent.cu"), 2, "absent.cu");
  expect_failure(cudasim("a.cu --frobnicate"), 2, "--frobnicate");
  expect_failure(cudasim("a.cu -o"), 2, "needs a value");
  expect_failure(cudasim("a.cu -o ./a.cu"), 2, "overwrite");
  expect_failure(cudasim(""), 2, "no input");
}

TEST_F(Driver, NvidiasHeadersAreNamedWhetherInstalledOrNot) {
  write("a.cu", "\n#include <nvjpeg.h>\n");
  write("toolkit/crt/host_config.h", "");
  write("toolkit/nvjpeg.h", "");
  write("system/nvjpeg.h", "");
  expect_failure(cudasim("a.cu"), 77, "a.cu:2: the simulator does not support <nvjpeg.h>");
  expect_failure(cudasim("a.cu -I toolkit"), 77, "<nvjpeg.h>");
  expect_failure(cudasim("a.cu -isystem system"), 77, "<nvjpeg.h>");
  write("c.cu", "#include \"optix.h\"\n");
  expect_failure(cudasim("c.cu"), 77, "c.cu:1: the simulator does not support <optix.h>");
  write("b.cu", "#include \"cuda_helpers.h\"\n");
  expect_failure(cudasim("b.cu"), 1, "cuda_helpers.h");
}

TEST_F(Driver, AnAbsentApiIsToldFromATypo) {
  expect_failure(build_and_run("int main() {\n  cudaIpcMemHandle_t handle;\n}"), 77,
                 "a.cu:2: the simulator does not support cudaIpcMemHandle_t");
  expect_failure(build_and_run("int main() { cudaMaloc(nullptr, 4); }"), 1, "cudaMaloc");
  expect_failure(build_and_run("struct BlockScan {};\nint main() { BlockScan().run(); }"), 1,
                 "run");
}

TEST_F(Driver, WritesTheTranslationAlone) {
  write("a.cu", "void f() { k<<<1, 2>>>(); }");
  EXPECT_EQ(cudasim("--translate a.cu").status, 0);
  EXPECT_PRED2(contains, read("a.ii"), "push_launch(1, 2), k()");
}

TEST_F(Driver, VendorLibrariesStopAtTheFirstComputation) {
  write("a.cu", R"(#include <cub/cub.cuh>
    #include <cublas_v2.h>
    int main(int argc, char**) {
      cublasHandle_t handle;
      size_t bytes = 0;
      if (cublasCreate(&handle) || cub::DeviceReduce::Sum(nullptr, bytes, &argc, &argc, 1) || !bytes) return 1;
      if (argc > 1) cub::DeviceReduce::Sum(&argc, bytes, &argc, &argc, 1);
      cublasSscal(handle, 0, nullptr, nullptr, 1);
    })");
  expect_failure(cudasim("a.cu && ./a.out"), 77, "cuBLAS");
  expect_failure(shell("./a.out cub"), 77, "a.cu:7");
}

TEST_F(Driver, AnAbsentPartOfThrustIsToldFromATypo) {
  const std::string start = "#include <thrust/merge.h>\nint main() { thrust::";
  expect_failure(build_and_run(start + "merge_by_key(); }"), 77,
                 "a.cu:2: the simulator does not support thrust::merge_by_key");
  expect_failure(build_and_run(start + "mrege(); }"), 1, "mrege");
}

TEST_F(Driver, InlinePtxIsNamedWhenItRuns) {
  expect_failure(
      build_and_run(R"(__global__ void k() { int x; asm("mov.u32 %0, %%laneid;" : "=r"(x)); }
    int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); })"),
      77, "inline PTX");
}

TEST_F(Driver, TextureReadsAreChecked) {
  write("a.cu", R"(__global__ void k(cudaTextureObject_t t) { printf("%f", tex2D<float>(t, 0, 0)); }
    int main(int argc, char**) {
      const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
      cudaResourceDesc resource{};
      cudaTextureDesc settings{};
      cudaTextureObject_t texture;
      cudaMallocArray(&resource.res.array.array, &format, 4, 4);
      cudaCreateTextureObject(&texture, &resource, &settings, nullptr);
      if (argc > 1) cudaFreeArray(resource.res.array.array);
      k<<<1, 1>>>(texture);
      cudaDeviceSynchronize();
    })");
  expect_failure(cudasim("a.cu && ./a.out"), 1, "a.cu:1: error: uninitialized");
  expect_failure(shell("./a.out free"), 1, "a.cu:1: error: use-after-free");
}

// Each of these faults is one that an optimiser would remove.
TEST_F(Driver, FaultsSurviveTheOptimiser) {
#ifdef __clang__
  GTEST_SKIP() << "clang has no flags that keep these accesses in place";
#endif
  write("a.cu", R"(__global__ void early_load(int* p) { int v = p[threadIdx.x];
      if (threadIdx.x < 4) p[threadIdx.x] = v + 1; }
    __global__ void endless_wait(int* p) { while (*p == 0) {} }
    int main(int argc, char**) {
      int* p;
      cudaMalloc(&p, 16);
      cudaMemset(p, 0, 16);
      (argc == 1 ? early_load : endless_wait)<<<1, 8>>>(p);
      cudaDeviceSynchronize();
    })");
  ASSERT_EQ(cudasim("a.cu").status, 0);
  expect_failure(shell("./a.out"), 1, "a.cu:1: error: out-of-bounds");
  expect_failure(shell("timeout 20 ./a.out wait"), 1, "a.cu:3: error: deadlock");
}

// Both arrays fill whole pages, so alignment alone would leave them touching.
TEST_F(Driver, AnOverrunDoesNotLandInTheNextVariable) {
  write("a.cu", R"(__device__ int a[1024], b[1024];
    __global__ void k(int which, int i) { (which ? a : b)[i] = 1; }
    int main(int argc, char**) { k<<<1, 1>>>(argc - 1, 1024); cudaDeviceSynchronize(); })");
  expect_failure(cudasim("a.cu && ./a.out"), 1, "a.cu:2: error: out-of-bounds");
  expect_failure(shell("./a.out a"), 1, "a.cu:2: error: out-of-bounds");
}

}  // namespace
