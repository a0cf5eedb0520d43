// Stream-ordered allocation from memory pools.
#pragma once

#include "runtime_api.h"

using cudaMemPool_t = struct CUmemPoolHandle_st*;

enum cudaMemPoolAttr {
  cudaMemPoolReuseFollowEventDependencies = 1,  // the three policies are ints
  cudaMemPoolReuseAllowOpportunistic,
  cudaMemPoolReuseAllowInternalDependencies,
  cudaMemPoolAttrReleaseThreshold,  // the rest are 64-bit counts of bytes
  cudaMemPoolAttrReservedMemCurrent,
  cudaMemPoolAttrReservedMemHigh,
  cudaMemPoolAttrUsedMemCurrent,
  cudaMemPoolAttrUsedMemHigh,
};

enum cudaMemAllocationType { cudaMemAllocationTypeInvalid, cudaMemAllocationTypePinned };
enum cudaMemAllocationHandleType {
  cudaMemHandleTypeNone = 0,
  cudaMemHandleTypePosixFileDescriptor = 1,
  cudaMemHandleTypeWin32 = 2,
  cudaMemHandleTypeWin32Kmt = 4,
  cudaMemHandleTypeFabric = 8,
};

struct cudaMemPoolProps {
  cudaMemAllocationType allocType;
  cudaMemAllocationHandleType handleTypes;
  cudaMemLocation location;
  void* win32SecurityAttributes;
  size_t maxSize;  // 0 for no limit
};

enum cudaMemAccessFlags { cudaMemAccessFlagsProtNone = 0, cudaMemAccessFlagsProtReadWrite = 3 };

struct cudaMemAccessDesc {
  cudaMemLocation location;
  cudaMemAccessFlags flags;
};

extern "C" {
CUDASIM_CHECK_RESULT cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream);
CUDASIM_CHECK_RESULT cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size,
                                                         cudaMemPool_t pool, cudaStream_t stream);
CUDASIM_CHECK_RESULT cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream);

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device);
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device);
cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool);
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties);
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool);
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value);
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* access, size_t count);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes_to_keep);
}

template <class T>
CUDASIM_CHECK_RESULT cudaError_t cudaMallocAsync(T** pointer, size_t size, cudaStream_t stream) {
  return cudaMallocAsync((void**)pointer, size, stream);
}
template <class T>
CUDASIM_CHECK_RESULT cudaError_t cudaMallocAsync(T** pointer, size_t size, cudaMemPool_t pool,
                                                 cudaStream_t stream) {
  return cudaMallocFromPoolAsync((void**)pointer, size, pool, stream);
}
template <class T>
CUDASIM_CHECK_RESULT cudaError_t cudaMallocFromPoolAsync(T** pointer, size_t size,
                                                         cudaMemPool_t pool, cudaStream_t stream) {
  return cudaMallocFromPoolAsync((void**)pointer, size, pool, stream);
}
