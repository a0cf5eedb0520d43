// The C++ forms of the runtime's functions, and the forms that CUDA 12 has.
#pragma once

#include "runtime_api.h"

template <class T>
CUDASIM_CHECK_RESULT cudaError_t cudaMalloc(T** pointer, size_t size) {
  return cudaMalloc((void**)pointer, size);
}
template <class T>
CUDASIM_CHECK_RESULT cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width,
                                                 size_t height) {
  return cudaMallocPitch((void**)pointer, pitch, width, height);
}
template <class T>
CUDASIM_CHECK_RESULT cudaError_t cudaMallocManaged(T** pointer, size_t size,
                                                   unsigned flags = cudaMemAttachGlobal) {
  return cudaMallocManaged((void**)pointer, size, flags);
}
template <class T>
CUDASIM_CHECK_RESULT cudaError_t cudaMallocHost(T** pointer, size_t size, unsigned flags = 0) {
  return cudaHostAlloc((void**)pointer, size, flags);
}
template <class T>
cudaError_t cudaHostAlloc(T** pointer, size_t size, unsigned flags) {
  return cudaHostAlloc((void**)pointer, size, flags);
}
template <class T>
cudaError_t cudaHostGetDevicePointer(T** device_pointer, void* host_pointer, unsigned flags) {
  return cudaHostGetDevicePointer((void**)device_pointer, host_pointer, flags);
}
template <class T>
cudaError_t cudaGetSymbolAddress(void** address, const T& symbol) {
  return cudaGetSymbolAddress(address, (const void*)&symbol);
}
template <class T>
cudaError_t cudaGetSymbolSize(size_t* size, const T& symbol) {
  return cudaGetSymbolSize(size, (const void*)&symbol);
}
template <class T>
CUDASIM_CHECK_RESULT cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t size,
                                                    size_t offset = 0,
                                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol((const void*)&symbol, from, size, offset, kind);
}
template <class T>
CUDASIM_CHECK_RESULT cudaError_t
cudaMemcpyFromSymbol(void* to, const T& symbol, size_t size, size_t offset = 0,
                     cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(to, (const void*)&symbol, size, offset, kind);
}
template <class T>
CUDASIM_CHECK_RESULT cudaError_t cudaMemcpyToSymbolAsync(
    const T& symbol, const void* from, size_t size, size_t offset = 0,
    cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = nullptr) {
  return cudaMemcpyToSymbolAsync((const void*)&symbol, from, size, offset, kind, stream);
}
template <class T>
CUDASIM_CHECK_RESULT cudaError_t cudaMemcpyFromSymbolAsync(
    void* to, const T& symbol, size_t size, size_t offset = 0,
    cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = nullptr) {
  return cudaMemcpyFromSymbolAsync(to, (const void*)&symbol, size, offset, kind, stream);
}
template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* kernel) {
  return cudaFuncGetAttributes(attributes, (const void*)kernel);
}
template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
template <class Kernel>
cudaError_t cudaFuncSetCacheConfig(Kernel* kernel, cudaFuncCache preference) {
  return cudaFuncSetCacheConfig((const void*)kernel, preference);
}
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel* kernel,
                                                          int block_size, size_t dynamic_shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, block_size,
                                                       dynamic_shared);
}
template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* min_grid_size, int* block_size, Kernel* kernel,
                                               size_t dynamic_shared = 0,
                                               int block_size_limit = 0) {
  return cudaOccupancyMaxPotentialBlockSize(min_grid_size, block_size, (const void*)kernel,
                                            dynamic_shared, block_size_limit);
}

CUDASIM_CHECK_RESULT inline cudaError_t cudaMallocHost(void** pointer, size_t size,
                                                       unsigned flags) {
  return cudaHostAlloc(pointer, size, flags);
}
inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return cudaEventCreateWithFlags(event, flags);
}

// The simulator's occupancy is the same whatever the flags say of caching.
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Kernel* kernel,
                                                                   int block_size,
                                                                   size_t dynamic_shared,
                                                                   unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, block_size,
                                                       dynamic_shared);
}

// The largest block that keeps the most threads resident, when shared memory depends on its size.
template <class SharedFor, class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* min_grid_size, int* block_size,
                                                           Kernel* kernel, SharedFor shared_for,
                                                           int block_size_limit = 0) {
  if (!min_grid_size || !block_size) return cudaErrorInvalidValue;
  int device = 0, multiprocessors = 0;
  cudaFuncAttributes attributes;
  if (cudaError_t error = cudaFuncGetAttributes(&attributes, kernel)) return error;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);

  int size = attributes.maxThreadsPerBlock;
  if (block_size_limit > 0 && block_size_limit < size) size = block_size_limit;
  int most_threads = 0;
  *min_grid_size = *block_size = 0;
  for (; size > 0; size = (size - 1) / 32 * 32) {
    int blocks = 0;
    if (cudaError_t error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, size,
                                                                          shared_for(size))) {
      return error;
    }
    if (blocks * size > most_threads) {
      most_threads = blocks * size;
      *min_grid_size = blocks * multiprocessors;
      *block_size = size;
    }
  }
  return cudaSuccess;
}

// CUDA 12

inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
inline cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

inline cudaError_t cudaGetDriverEntryPoint(const char* name, void** function,
                                           unsigned long long flags,
                                           cudaDriverEntryPointQueryResult* found = nullptr) {
  return cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags, found);
}

namespace cudasim {
inline cudaMemLocation location_of(int device) {
  if (device == cudaCpuDeviceId) return {cudaMemLocationTypeHost, 0};
  return {cudaMemLocationTypeDevice, device};
}
}  // namespace cudasim

inline cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, int device,
                                        cudaStream_t stream = nullptr) {
  return cudaMemPrefetchAsync(pointer, size, cudasim::location_of(device), 0, stream);
}
inline cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice,
                                 int device) {
  return cudaMemAdvise(pointer, size, advice, cudasim::location_of(device));
}
