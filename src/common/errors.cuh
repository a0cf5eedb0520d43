// Lesson 03's error check, throwing so that owners clean up on the way out.
#pragma once

#include <cuda_runtime.h>

#include <string>

#include "status.hpp"
#include "text.hpp"

#define CUDA_CHECK(call) ::ladder::check_cuda((call), #call, __FILE__, __LINE__)

namespace ladder {

// Some errors describe the machine, not a bug. Returns the reason and the fix for those, or null.
inline const char* why_cuda_cannot_run(cudaError_t error) {
  switch (error) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
      return "the NVIDIA driver is absent or older than this CUDA toolkit; install or update it, "
             "or simulate with `./ladder run --cpu`";
    case cudaErrorNoDevice:
    case cudaErrorDevicesUnavailable:
      return "no NVIDIA GPU is available; check nvidia-smi and CUDA_VISIBLE_DEVICES, or simulate "
             "with `./ladder run --cpu`";
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
      return "the driver's library and its kernel module differ; reboot, or reinstall the driver";
    case cudaErrorNoKernelImageForDevice:
      return "this program was built for another GPU; rebuild it with -arch=native";
    case cudaErrorUnsupportedPtxVersion:
      return "the driver is too old to compile this toolkit's PTX; rebuild with -arch=native";
    case cudaErrorMemoryAllocation:
      return "the GPU is out of memory; close other programs that use it, or pass a smaller --size";
    default:
      return nullptr;
  }
}

inline void check_cuda(cudaError_t error, const char* call, const char* file, int line) {
  if (error == cudaSuccess) return;
  if (const char* reason = why_cuda_cannot_run(error)) {
    throw CannotRun(format("%s (%s)", reason, cudaGetErrorName(error)));
  }
  // A timeout stays a fault, because a kernel that never ends gives one too.
  const char* hint = error == cudaErrorLaunchTimeout
                         ? "; a GPU that drives a display stops any kernel after a few seconds, so "
                           "pass a smaller --size, or look for a loop or a wait that never ends"
                         : "";
  throw Fault(format("%s:%d: %s failed: %s (%s)%s", file, line, call, cudaGetErrorString(error),
                     cudaGetErrorName(error), hint));
}

// Waits for the GPU. A sync alone would miss a launch that was refused.
inline void finish_kernels(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  check_cuda(cudaGetLastError(), "a launch", file, line);
  check_cuda(cudaDeviceSynchronize(), "a kernel", file, line);
}

}  // namespace ladder
