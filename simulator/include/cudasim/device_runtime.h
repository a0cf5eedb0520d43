// What the runtime's functions do when a kernel calls them. They are defined for the device pass,
// not overloaded, so that decltype(&cudaFree) still names one function. The machine refuses the
// others that runtime_api.h allows in a kernel, by name.
#pragma once

#include "runtime_api.h"
#include "standard_library.h"

extern "C" {

__device__ int __cudasim_last_error(int clear);
__device__ int __cudasim_create_stream(cudaStream_t* stream);
__device__ const char* __cudasim_error_text(int error, int name_only);

#ifdef __CUDA_ARCH__
CUDASIM_HOST_DEVICE cudaError_t cudaGetLastError() {
  return static_cast<cudaError_t>(__cudasim_last_error(1));
}
CUDASIM_HOST_DEVICE cudaError_t cudaPeekAtLastError() {
  return static_cast<cudaError_t>(__cudasim_last_error(0));
}
CUDASIM_HOST_DEVICE const char* cudaGetErrorName(cudaError_t error) {
  return __cudasim_error_text(error, 1);
}
CUDASIM_HOST_DEVICE const char* cudaGetErrorString(cudaError_t error) {
  return __cudasim_error_text(error, 0);
}

CUDASIM_HOST_DEVICE cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

CUDASIM_HOST_DEVICE cudaError_t cudaMalloc(void** pointer, size_t size) {
  *pointer = malloc(size);
  return *pointer == nullptr ? cudaErrorMemoryAllocation : cudaSuccess;
}
CUDASIM_HOST_DEVICE cudaError_t cudaFree(void* pointer) {
  free(pointer);
  return cudaSuccess;
}

CUDASIM_HOST_DEVICE cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  if (flags != cudaStreamNonBlocking) return cudaErrorInvalidValue;
  return static_cast<cudaError_t>(__cudasim_create_stream(stream));
}
// A kernel's streams end with its grid.
CUDASIM_HOST_DEVICE cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
#endif

}  // extern "C"
