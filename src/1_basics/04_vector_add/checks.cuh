// Lesson 03's error check and owner. Nothing here is new.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

inline const char* why_cuda_cannot_run(cudaError_t error) {
  switch (error) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
      return "no NVIDIA driver suits this toolkit; install one, or use `./ladder run --cpu`";
    case cudaErrorNoDevice:
    case cudaErrorDevicesUnavailable:
      return "no NVIDIA GPU is available; check nvidia-smi, or use `./ladder run --cpu`";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      return "this program holds no code for this GPU; rebuild it with -arch=native";
    case cudaErrorMemoryAllocation:
      return "the GPU is out of memory; close other programs that use it";
    default:
      return nullptr;
  }
}

inline void check_cuda(cudaError_t error, const char* call, const char* file, int line) {
  if (error == cudaSuccess) return;
  if (const char* reason = why_cuda_cannot_run(error)) {
    std::fprintf(stderr, "cannot run here: %s (%s)\n", reason, cudaGetErrorName(error));
    std::exit(77);
  }
  std::fprintf(stderr, "%s:%d: %s failed: %s\n", file, line, call, cudaGetErrorString(error));
  if (error == cudaErrorLaunchTimeout) {
    std::fprintf(stderr, "a GPU that drives a display stops long kernels; pass a smaller --size\n");
  }
  std::exit(1);
}

#define CUDA_CHECK(call) check_cuda((call), #call, __FILE__, __LINE__)

inline void finish_kernels() {
  CUDA_CHECK(cudaGetLastError());       // was the launch accepted?
  CUDA_CHECK(cudaDeviceSynchronize());  // did the kernel reach its end?
}

struct DeviceFloats {
  explicit DeviceFloats(size_t n) { CUDA_CHECK(cudaMalloc(&data, n * sizeof(float))); }
  ~DeviceFloats() { cudaFree(data); }
  DeviceFloats(const DeviceFloats&) = delete;
  DeviceFloats& operator=(const DeviceFloats&) = delete;

  float* data = nullptr;
};

inline void upload(float* device, const std::vector<float>& host) {
  CUDA_CHECK(cudaMemcpy(device, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice));
}

inline void download(std::vector<float>& host, const float* device) {
  CUDA_CHECK(cudaMemcpy(host.data(), device, host.size() * sizeof(float), cudaMemcpyDeviceToHost));
}
