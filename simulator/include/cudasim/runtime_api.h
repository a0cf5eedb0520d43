// The functions of the CUDA runtime API, as in CUDA 13.
#pragma once

#include "runtime_types.h"
#include "vector_types.h"

// The compiler's warnings about these tell the driver where a program drops an error.
#ifdef __CUDA_ARCH__
#define CUDASIM_CHECK_RESULT __attribute__((warn_unused_result))
#else
#define CUDASIM_CHECK_RESULT
#endif

#if defined(__CUDASIM__) && defined(__clang__) && !defined(__CUDA_ARCH__)
#define CUDASIM_MEASURES_COPIES
#endif

// A kernel may call those that are marked __host__ __device__: see device_runtime.h.
extern "C" {

// Errors

__host__ __device__ cudaError_t cudaGetLastError();
__host__ __device__ cudaError_t cudaPeekAtLastError();
__host__ __device__ const char* cudaGetErrorName(cudaError_t error);
__host__ __device__ const char* cudaGetErrorString(cudaError_t error);

// Devices

__host__ __device__ cudaError_t cudaGetDeviceCount(int* count);
__host__ __device__ cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaSetDeviceFlags(unsigned flags);
cudaError_t cudaGetDeviceFlags(unsigned* flags);
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
__host__ __device__ cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute,
                                                       int device);
__host__ __device__ cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit);
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value);
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference);
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference);
cudaError_t cudaDeviceGetPCIBusId(char* id, int room, int device);
cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer);
cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device,
                                      int peer);
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags);
cudaError_t cudaDeviceDisablePeerAccess(int peer);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaDeviceReset();
cudaError_t cudaDriverGetVersion(int* version);
__host__ __device__ cudaError_t cudaRuntimeGetVersion(int* version);
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult* found = nullptr);

// Allocation

CUDASIM_CHECK_RESULT __host__ __device__ cudaError_t cudaMalloc(void** pointer, size_t size);
CUDASIM_CHECK_RESULT cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width,
                                                 size_t height);
CUDASIM_CHECK_RESULT cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent);
CUDASIM_CHECK_RESULT cudaError_t cudaMallocManaged(void** pointer, size_t size,
                                                   unsigned flags = cudaMemAttachGlobal);
CUDASIM_CHECK_RESULT cudaError_t cudaMallocHost(void** pointer, size_t size);
cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags);
CUDASIM_CHECK_RESULT __host__ __device__ cudaError_t cudaFree(void* pointer);
CUDASIM_CHECK_RESULT cudaError_t cudaFreeHost(void* pointer);
cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags);
cudaError_t cudaHostUnregister(void* pointer);
cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned flags);
cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer);

// Managed memory.

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream = nullptr);
cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice,
                          cudaMemLocation location);
cudaError_t cudaMemRangeGetAttribute(void* data, size_t data_size, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t size);
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size = 0,
                                     unsigned flags = cudaMemAttachSingle);

// Copies and fills

#ifndef CUDASIM_MEASURES_COPIES  // else watched_calls.h defines them
CUDASIM_CHECK_RESULT cudaError_t cudaMemcpy(void* to, const void* from, size_t size,
                                            cudaMemcpyKind kind);
CUDASIM_CHECK_RESULT __host__ __device__ cudaError_t cudaMemcpyAsync(void* to, const void* from,
                                                                     size_t size,
                                                                     cudaMemcpyKind kind,
                                                                     cudaStream_t stream = nullptr);
#endif
CUDASIM_CHECK_RESULT cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from,
                                              size_t from_pitch, size_t width, size_t height,
                                              cudaMemcpyKind kind);
CUDASIM_CHECK_RESULT __host__ __device__ cudaError_t
cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                  size_t height, cudaMemcpyKind kind, cudaStream_t stream = nullptr);
CUDASIM_CHECK_RESULT cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy);
CUDASIM_CHECK_RESULT __host__ __device__ cudaError_t
cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream = nullptr);
CUDASIM_CHECK_RESULT cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from,
                                                int from_device, size_t size);
CUDASIM_CHECK_RESULT cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from,
                                                     int from_device, size_t size,
                                                     cudaStream_t stream = nullptr);
CUDASIM_CHECK_RESULT cudaError_t cudaMemset(void* to, int byte, size_t size);
CUDASIM_CHECK_RESULT __host__ __device__ cudaError_t cudaMemsetAsync(void* to, int byte,
                                                                     size_t size,
                                                                     cudaStream_t stream = nullptr);
CUDASIM_CHECK_RESULT cudaError_t cudaMemset2D(void* to, size_t pitch, int byte, size_t width,
                                              size_t height);
CUDASIM_CHECK_RESULT __host__ __device__ cudaError_t cudaMemset2DAsync(
    void* to, size_t pitch, int byte, size_t width, size_t height, cudaStream_t stream = nullptr);
CUDASIM_CHECK_RESULT cudaError_t cudaMemset3D(cudaPitchedPtr to, int byte, cudaExtent extent);
CUDASIM_CHECK_RESULT __host__ __device__ cudaError_t
cudaMemset3DAsync(cudaPitchedPtr to, int byte, cudaExtent extent, cudaStream_t stream = nullptr);

// __device__ and __constant__ variables

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol);
cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol);
CUDASIM_CHECK_RESULT cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from,
                                                    size_t size, size_t offset = 0,
                                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice);
CUDASIM_CHECK_RESULT cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size,
                                                      size_t offset = 0,
                                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost);
CUDASIM_CHECK_RESULT cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from,
                                                         size_t size, size_t offset,
                                                         cudaMemcpyKind kind,
                                                         cudaStream_t stream = nullptr);
CUDASIM_CHECK_RESULT cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol,
                                                           size_t size, size_t offset,
                                                           cudaMemcpyKind kind,
                                                           cudaStream_t stream = nullptr);

// Streams and events

cudaError_t cudaStreamCreate(cudaStream_t* stream);
__host__ __device__ cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority);
__host__ __device__ cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags);
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority);
cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamQuery(cudaStream_t stream);
__host__ __device__ cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                                    unsigned flags = 0);
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data);
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags);
cudaError_t cudaEventCreate(cudaEvent_t* event);
__host__ __device__ cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
__host__ __device__ cudaError_t cudaEventDestroy(cudaEvent_t event);
__host__ __device__ cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr);
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream = nullptr,
                                     unsigned flags = 0);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop);

// Kernels

__host__ __device__ cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes,
                                                      const void* kernel);
cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value);
cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache preference);
__host__ __device__ cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(
    int* blocks, const void* kernel, int block_size, size_t dynamic_shared);
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* min_grid_size, int* block_size,
                                               const void* kernel, size_t dynamic_shared = 0,
                                               int block_size_limit = 0);

}  // extern "C"
