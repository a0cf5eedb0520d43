// The GPU in use, and proof that this program's kernels run on it.
#pragma once

#include <algorithm>
#include <fstream>
#include <string>

#include "capacity.hpp"
#include "errors.cuh"
#include "shape.hpp"

namespace ladder {

static __global__ void probe() {}

struct Gpu {
  // Throws CannotRun where there is no driver, no GPU, or no code for this GPU in the program.
  Gpu() {
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaGetDeviceProperties(&properties, device));
    probe<<<1, 1>>>();
    finish_kernels();
    cudaFuncAttributes attributes{};
    CUDA_CHECK(cudaFuncGetAttributes(&attributes, probe));
    compiled_for = attributes.ptxVersion;
  }

  int capability() const { return 10 * properties.major + properties.minor; }
  int multiprocessors() const { return properties.multiProcessorCount; }

  int attribute(cudaDeviceAttr which) const {
    int value = 0;
    CUDA_CHECK(cudaDeviceGetAttribute(&value, which, device));
    return value;
  }

  Speed speed() const {
    return {capability(), multiprocessors(), attribute(cudaDevAttrClockRate),
            attribute(cudaDevAttrMemoryClockRate), attribute(cudaDevAttrGlobalMemoryBusWidth)};
  }

  // An integrated GPU shares the host's memory, where CUDA counts cached files as used.
  size_t free_bytes() const {
    size_t free = 0, total = 0;
    CUDA_CHECK(cudaMemGetInfo(&free, &total));
    if (!attribute(cudaDevAttrIntegrated)) return free;
    std::ifstream meminfo("/proc/meminfo");
    return std::max(free, available_bytes(meminfo));
  }

  // Skips the step unless both the GPU and the build have sm_<least>. A new GPU can be running code
  // compiled for an old one, in which a kernel's guarded body is empty.
  void require_sm(int least, const char* feature) const {
    require(capability() >= least,
            format("%s needs sm_%d, and this GPU is sm_%d", feature, least, capability()));
    require(compiled_for >= least,
            format("%s needs sm_%d, and this build is for sm_%d; rebuild with -arch=native",
                   feature, least, compiled_for));
  }

  // Lets a kernel have more than the usual 48 KiB. Skips the step if the GPU has too little.
  template <class Kernel>
  void allow_shared_bytes(Kernel* kernel, size_t bytes, size_t static_bytes = 0) const {
    const size_t most = properties.sharedMemPerBlockOptin, needed = bytes + static_bytes;
    require(needed <= most,
            format("it needs %zu KiB of shared memory a block, and this GPU has %zu",
                   ceil_div(needed, 1024), most / 1024));
    CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(bytes)));
  }

  int device = 0;
  cudaDeviceProp properties{};
  int compiled_for = 0;  // 80 where the running code was compiled for sm_80
};

}  // namespace ladder
