// NVIDIA's headers and functions: those that the simulator lacks, and those that it fetches.

#include "workspace.h"

namespace {

using Missing = Workspace;

TEST_F(Missing, NamesWhatReplacedARemovedFeature) {
  expect_failure(build_and_run("texture<float, 1> image;"), 1,
                 "a.cu:1: error: texture has been removed");
  expect_failure(build_and_run("__device__ int f() { return __ballot(1); }"), 1,
                 "use __ballot_sync");
}

TEST_F(Missing, NvidiasHeadersFailOnlyWhenUsedWhetherInstalledOrNot) {
  write("toolkit/crt/host_config.h", "");
  write("toolkit/optix.h", "#error a toolkit's header was used");
  write("system/optix.h", "void optixInit();");
  for (const std::string options : {"", "-I toolkit", "-isystem system"}) {
    expect_output(compile("#include <optix.h>\n#include \"nvshmem.h\"\n", options), "");
    expect_failure(compile("#include <optix.h>\nvoid f() { optixInit(); }", options), 77,
                   "a.cu:2: the simulator does not support optixInit");
  }
  expect_failure(compile("#include <optix.h>\nint x = typo;"), 1, "typo");
  expect_failure(compile("#include \"cuda_helpers.h\"\n"), 1, "cuda_helpers.h");
}

TEST_F(Missing, AUsersHeaderMayShareANameWithNvidias) {
  write("mine/optix.h", "constexpr int mine = 1;");
  expect_output(compile("#include <optix.h>\nstatic_assert(mine);", "-I mine"), "");
}

TEST_F(Missing, AnAbsentApiIsToldFromATypo) {
  expect_failure(compile("int main() {\n  cudaExternalSemaphoreWaitParams wait;\n}"), 77,
                 "a.cu:2: the simulator does not support cudaExternalSemaphoreWaitParams");
  expect_failure(compile("int main() { cudaMaloc(nullptr, 4); }"), 1, "cudaMaloc");
  expect_failure(compile("struct S {};\nint main() { S().cudaGraphRun(); }"), 1, "cudaGraphRun");
}

TEST_F(Missing, AnUndefinedCudaFunctionIsNamedWhenItIsCalled) {
  expect_output(build_and_run(R"(extern "C" int cudnnNoSuchCall();
    int main(int argc, char**) { return argc > 1 ? cudnnNoSuchCall() : cudaFree(nullptr); })"),
                "");
  expect_failure(shell("./a.out call"), 77, "cudnnNoSuchCall");
  expect_failure(build_and_run("extern \"C\" int cube(int);\nint main() { return cube(1); }"), 1,
                 "cube");
}

TEST_F(Missing, CcclComesFromTheFolderThatIsNamed) {
  write("a.cu", "#include <thrust/version.h>\nstatic_assert(MINE);");
  write("b.cu", "#include <thrust/mrege.h>");
  write("cccl/thrust/version.h", "#define MINE 1");
  expect_output(cudasim("-c a.cu", "CUDASIM_CCCL=cccl/"), "");
  expect_failure(cudasim("-c b.cu", "CUDASIM_CCCL=cccl"), 1, "thrust/mrege.h");
  expect_failure(cudasim("-c a.cu", "CUDASIM_CCCL=elsewhere"), 2, "CUDASIM_CCCL");
}

// With no index pip asks nobody, as when offline.
TEST_F(Missing, CcclIsNamedWhenItCannotBeFetched) {
  write("a.cu", "#include <cub/version.cuh>");
  expect_failure(cudasim("-c a.cu", "CUDASIM_CCCL= XDG_CACHE_HOME=\"$PWD\" PIP_NO_INDEX=1"), 77,
                 "needs Thrust, CUB or libcu++");
  EXPECT_TRUE(std::filesystem::is_empty(folder_ / "cudasim"));
}

// A stand-in for Python, which takes a while to "download" one header.
TEST_F(Missing, CcclIsFetchedOnceForBuildsSideBySide) {
  write("a.cu", "#include <thrust/version.h>\nstatic_assert(MINE);");
  write("bin/python3", R"(#!/bin/sh
    while [ $# -gt 0 ]; do
      case $1 in
        --dest) echo >>fetches && sleep 1 && mkdir "$2" && : >"$2/wheel" ;;
        --extract) to=$3/cuda/cccl/headers/include/thrust && mkdir -p "$to" && echo '#define MINE 1' >"$to/version.h" ;;
      esac
      shift
    done)");
  const std::string build = "'" CUDASIM_DRIVER "' -c a.cu -o ";
  const Result result = shell(
      "chmod +x bin/*; export CUDASIM_CCCL= XDG_CACHE_HOME=\"$PWD\" PATH=\"$PWD/bin:$PATH\"; " +
      build + "1.o & " + build + "2.o && wait $! && rm fetches && " + build + "3.o");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_FALSE(std::filesystem::exists(folder_ / "fetches"));
}

}  // namespace
