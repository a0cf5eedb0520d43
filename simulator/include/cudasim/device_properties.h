// What a program can ask about the device.
#pragma once

#include <stddef.h>

struct cudaUUID_t {
  char bytes[16];
};

// Includes the fields that CUDA 13 removed, such as clockRate, so that older programs compile.
struct cudaDeviceProp {
  char name[256];
  cudaUUID_t uuid;
  size_t totalGlobalMem;
  size_t sharedMemPerBlock;
  size_t totalConstMem;
  size_t memPitch;
  size_t textureAlignment;
  size_t surfaceAlignment;
  size_t texturePitchAlignment;
  size_t sharedMemPerMultiprocessor;
  size_t sharedMemPerBlockOptin;
  size_t reservedSharedMemPerBlock;
  int maxThreadsPerBlock;
  int maxThreadsDim[3];
  int maxGridSize[3];
  int warpSize;
  int regsPerBlock;
  int clockRate;
  int deviceOverlap;
  int multiProcessorCount;
  int kernelExecTimeoutEnabled;
  int integrated;
  int canMapHostMemory;
  int computeMode;
  int maxTexture1D;
  int maxTexture2D[2];
  int maxTexture3D[3];
  int maxTexture1DLayered[2];
  int maxTexture2DLayered[3];
  int maxTexture3DAlt[3];
  int maxTextureCubemap;
  int maxTextureCubemapLayered[2];
  int maxSurface1D;
  int maxSurface2D[2];
  int maxSurface3D[3];
  int maxSurface1DLayered[2];
  int maxSurface2DLayered[3];
  int maxSurfaceCubemap;
  int maxSurfaceCubemapLayered[2];
  int maxTexture2DLinear[3];
  int maxTexture2DMipmap[2];
  int maxTexture1DMipmap;
  int concurrentKernels;
  int ECCEnabled;
  int pciBusID;
  int pciDeviceID;
  int tccDriver;
  int memoryClockRate;
  int memoryBusWidth;
  int l2CacheSize;
  int maxThreadsPerMultiProcessor;
  int asyncEngineCount;
  int unifiedAddressing;
  int pciDomainID;
  int maxTexture1DLinear;
  int major;
  int minor;
  int streamPrioritiesSupported;
  int globalL1CacheSupported;
  int localL1CacheSupported;
  int regsPerMultiprocessor;
  int managedMemory;
  int isMultiGpuBoard;
  int hostNativeAtomicSupported;
  int singleToDoublePrecisionPerfRatio;
  int pageableMemoryAccess;
  int concurrentManagedAccess;
  int computePreemptionSupported;
  int canUseHostPointerForRegisteredMem;
  int cooperativeLaunch;
  int cooperativeMultiDeviceLaunch;
  int hostRegisterSupported;
  int pageableMemoryAccessUsesHostPageTables;
  int directManagedMemAccessFromHost;
  int maxBlocksPerMultiProcessor;
  int persistingL2CacheMaxSize;
  int accessPolicyMaxWindowSize;
  int memoryPoolsSupported;
  int clusterLaunch;
  int multiGpuBoardGroupID;
  int gpuDirectRDMAFlushWritesOptions;
  int sparseCudaArraySupported;
  int hostRegisterReadOnlySupported;
  int timelineSemaphoreInteropSupported;
  int gpuDirectRDMASupported;
  int gpuDirectRDMAWritesOrdering;
  int memoryPoolSupportedHandleTypes;
  int deferredMappingCudaArraySupported;
  int ipcEventSupported;
  int deviceNumaConfig;
  int deviceNumaId;
};

// Each attribute, its number, and the field of cudaDeviceProp that holds it.
// clang-format off
#define CUDASIM_DEVICE_ATTRIBUTES(X) \
  X(cudaDevAttrMaxThreadsPerBlock, 1, maxThreadsPerBlock) \
  X(cudaDevAttrMaxBlockDimX, 2, maxThreadsDim[0]) \
  X(cudaDevAttrMaxBlockDimY, 3, maxThreadsDim[1]) \
  X(cudaDevAttrMaxBlockDimZ, 4, maxThreadsDim[2]) \
  X(cudaDevAttrMaxGridDimX, 5, maxGridSize[0]) \
  X(cudaDevAttrMaxGridDimY, 6, maxGridSize[1]) \
  X(cudaDevAttrMaxGridDimZ, 7, maxGridSize[2]) \
  X(cudaDevAttrMaxSharedMemoryPerBlock, 8, sharedMemPerBlock) \
  X(cudaDevAttrTotalConstantMemory, 9, totalConstMem) \
  X(cudaDevAttrWarpSize, 10, warpSize) \
  X(cudaDevAttrMaxPitch, 11, memPitch) \
  X(cudaDevAttrMaxRegistersPerBlock, 12, regsPerBlock) \
  X(cudaDevAttrClockRate, 13, clockRate) \
  X(cudaDevAttrTextureAlignment, 14, textureAlignment) \
  X(cudaDevAttrGpuOverlap, 15, deviceOverlap) \
  X(cudaDevAttrMultiProcessorCount, 16, multiProcessorCount) \
  X(cudaDevAttrKernelExecTimeout, 17, kernelExecTimeoutEnabled) \
  X(cudaDevAttrIntegrated, 18, integrated) \
  X(cudaDevAttrCanMapHostMemory, 19, canMapHostMemory) \
  X(cudaDevAttrComputeMode, 20, computeMode) \
  X(cudaDevAttrMaxTexture1DWidth, 21, maxTexture1D) \
  X(cudaDevAttrMaxTexture2DWidth, 22, maxTexture2D[0]) \
  X(cudaDevAttrMaxTexture2DHeight, 23, maxTexture2D[1]) \
  X(cudaDevAttrMaxTexture3DWidth, 24, maxTexture3D[0]) \
  X(cudaDevAttrMaxTexture3DHeight, 25, maxTexture3D[1]) \
  X(cudaDevAttrMaxTexture3DDepth, 26, maxTexture3D[2]) \
  X(cudaDevAttrMaxTexture2DLayeredWidth, 27, maxTexture2DLayered[0]) \
  X(cudaDevAttrMaxTexture2DLayeredHeight, 28, maxTexture2DLayered[1]) \
  X(cudaDevAttrMaxTexture2DLayeredLayers, 29, maxTexture2DLayered[2]) \
  X(cudaDevAttrSurfaceAlignment, 30, surfaceAlignment) \
  X(cudaDevAttrConcurrentKernels, 31, concurrentKernels) \
  X(cudaDevAttrEccEnabled, 32, ECCEnabled) \
  X(cudaDevAttrPciBusId, 33, pciBusID) \
  X(cudaDevAttrPciDeviceId, 34, pciDeviceID) \
  X(cudaDevAttrTccDriver, 35, tccDriver) \
  X(cudaDevAttrMemoryClockRate, 36, memoryClockRate) \
  X(cudaDevAttrGlobalMemoryBusWidth, 37, memoryBusWidth) \
  X(cudaDevAttrL2CacheSize, 38, l2CacheSize) \
  X(cudaDevAttrMaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor) \
  X(cudaDevAttrAsyncEngineCount, 40, asyncEngineCount) \
  X(cudaDevAttrUnifiedAddressing, 41, unifiedAddressing) \
  X(cudaDevAttrMaxTexture1DLayeredWidth, 42, maxTexture1DLayered[0]) \
  X(cudaDevAttrMaxTexture1DLayeredLayers, 43, maxTexture1DLayered[1]) \
  X(cudaDevAttrMaxTexture3DWidthAlt, 47, maxTexture3DAlt[0]) \
  X(cudaDevAttrMaxTexture3DHeightAlt, 48, maxTexture3DAlt[1]) \
  X(cudaDevAttrMaxTexture3DDepthAlt, 49, maxTexture3DAlt[2]) \
  X(cudaDevAttrPciDomainId, 50, pciDomainID) \
  X(cudaDevAttrTexturePitchAlignment, 51, texturePitchAlignment) \
  X(cudaDevAttrMaxTextureCubemapWidth, 52, maxTextureCubemap) \
  X(cudaDevAttrMaxTextureCubemapLayeredWidth, 53, maxTextureCubemapLayered[0]) \
  X(cudaDevAttrMaxTextureCubemapLayeredLayers, 54, maxTextureCubemapLayered[1]) \
  X(cudaDevAttrMaxSurface1DWidth, 55, maxSurface1D) \
  X(cudaDevAttrMaxSurface2DWidth, 56, maxSurface2D[0]) \
  X(cudaDevAttrMaxSurface2DHeight, 57, maxSurface2D[1]) \
  X(cudaDevAttrMaxSurface3DWidth, 58, maxSurface3D[0]) \
  X(cudaDevAttrMaxSurface3DHeight, 59, maxSurface3D[1]) \
  X(cudaDevAttrMaxSurface3DDepth, 60, maxSurface3D[2]) \
  X(cudaDevAttrMaxSurface1DLayeredWidth, 61, maxSurface1DLayered[0]) \
  X(cudaDevAttrMaxSurface1DLayeredLayers, 62, maxSurface1DLayered[1]) \
  X(cudaDevAttrMaxSurface2DLayeredWidth, 63, maxSurface2DLayered[0]) \
  X(cudaDevAttrMaxSurface2DLayeredHeight, 64, maxSurface2DLayered[1]) \
  X(cudaDevAttrMaxSurface2DLayeredLayers, 65, maxSurface2DLayered[2]) \
  X(cudaDevAttrMaxSurfaceCubemapWidth, 66, maxSurfaceCubemap) \
  X(cudaDevAttrMaxSurfaceCubemapLayeredWidth, 67, maxSurfaceCubemapLayered[0]) \
  X(cudaDevAttrMaxSurfaceCubemapLayeredLayers, 68, maxSurfaceCubemapLayered[1]) \
  X(cudaDevAttrMaxTexture1DLinearWidth, 69, maxTexture1DLinear) \
  X(cudaDevAttrMaxTexture2DLinearWidth, 70, maxTexture2DLinear[0]) \
  X(cudaDevAttrMaxTexture2DLinearHeight, 71, maxTexture2DLinear[1]) \
  X(cudaDevAttrMaxTexture2DLinearPitch, 72, maxTexture2DLinear[2]) \
  X(cudaDevAttrMaxTexture2DMipmappedWidth, 73, maxTexture2DMipmap[0]) \
  X(cudaDevAttrMaxTexture2DMipmappedHeight, 74, maxTexture2DMipmap[1]) \
  X(cudaDevAttrComputeCapabilityMajor, 75, major) \
  X(cudaDevAttrComputeCapabilityMinor, 76, minor) \
  X(cudaDevAttrMaxTexture1DMipmappedWidth, 77, maxTexture1DMipmap) \
  X(cudaDevAttrStreamPrioritiesSupported, 78, streamPrioritiesSupported) \
  X(cudaDevAttrGlobalL1CacheSupported, 79, globalL1CacheSupported) \
  X(cudaDevAttrLocalL1CacheSupported, 80, localL1CacheSupported) \
  X(cudaDevAttrMaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor) \
  X(cudaDevAttrMaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor) \
  X(cudaDevAttrManagedMemory, 83, managedMemory) \
  X(cudaDevAttrIsMultiGpuBoard, 84, isMultiGpuBoard) \
  X(cudaDevAttrMultiGpuBoardGroupID, 85, multiGpuBoardGroupID) \
  X(cudaDevAttrHostNativeAtomicSupported, 86, hostNativeAtomicSupported) \
  X(cudaDevAttrSingleToDoublePrecisionPerfRatio, 87, singleToDoublePrecisionPerfRatio) \
  X(cudaDevAttrPageableMemoryAccess, 88, pageableMemoryAccess) \
  X(cudaDevAttrConcurrentManagedAccess, 89, concurrentManagedAccess) \
  X(cudaDevAttrComputePreemptionSupported, 90, computePreemptionSupported) \
  X(cudaDevAttrCanUseHostPointerForRegisteredMem, 91, canUseHostPointerForRegisteredMem) \
  X(cudaDevAttrCooperativeLaunch, 95, cooperativeLaunch) \
  X(cudaDevAttrMaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin) \
  X(cudaDevAttrCanFlushRemoteWrites, 98, gpuDirectRDMAFlushWritesOptions) \
  X(cudaDevAttrHostRegisterSupported, 99, hostRegisterSupported) \
  X(cudaDevAttrPageableMemoryAccessUsesHostPageTables, 100, pageableMemoryAccessUsesHostPageTables) \
  X(cudaDevAttrDirectManagedMemAccessFromHost, 101, directManagedMemAccessFromHost) \
  X(cudaDevAttrMaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor) \
  X(cudaDevAttrMaxPersistingL2CacheSize, 108, persistingL2CacheMaxSize) \
  X(cudaDevAttrMaxAccessPolicyWindowSize, 109, accessPolicyMaxWindowSize) \
  X(cudaDevAttrReservedSharedMemoryPerBlock, 111, reservedSharedMemPerBlock) \
  X(cudaDevAttrSparseCudaArraySupported, 112, sparseCudaArraySupported) \
  X(cudaDevAttrHostRegisterReadOnlySupported, 113, hostRegisterReadOnlySupported) \
  X(cudaDevAttrTimelineSemaphoreInteropSupported, 114, timelineSemaphoreInteropSupported) \
  X(cudaDevAttrMemoryPoolsSupported, 115, memoryPoolsSupported) \
  X(cudaDevAttrGPUDirectRDMASupported, 116, gpuDirectRDMASupported) \
  X(cudaDevAttrGPUDirectRDMAFlushWritesOptions, 117, gpuDirectRDMAFlushWritesOptions) \
  X(cudaDevAttrGPUDirectRDMAWritesOrdering, 118, gpuDirectRDMAWritesOrdering) \
  X(cudaDevAttrMemoryPoolSupportedHandleTypes, 119, memoryPoolSupportedHandleTypes) \
  X(cudaDevAttrClusterLaunch, 120, clusterLaunch) \
  X(cudaDevAttrDeferredMappingCudaArraySupported, 121, deferredMappingCudaArraySupported) \
  X(cudaDevAttrIpcEventSupport, 125, ipcEventSupported) \
  X(cudaDevAttrNumaConfig, 130, deviceNumaConfig) \
  X(cudaDevAttrNumaId, 131, deviceNumaId)
// clang-format on

enum cudaDeviceAttr {
#define CUDASIM_ENUMERATOR(name, number, field) name = number,
  CUDASIM_DEVICE_ATTRIBUTES(CUDASIM_ENUMERATOR)
#undef CUDASIM_ENUMERATOR
};

// What some of the attributes give.
enum cudaDeviceNumaConfig { cudaDeviceNumaConfigNone, cudaDeviceNumaConfigNumaNode };
enum cudaFlushGPUDirectRDMAWritesOptions {
  cudaFlushGPUDirectRDMAWritesOptionHost = 1,
  cudaFlushGPUDirectRDMAWritesOptionMemOps = 2,
};
enum cudaGPUDirectRDMAWritesOrdering {
  cudaGPUDirectRDMAWritesOrderingNone = 0,
  cudaGPUDirectRDMAWritesOrderingOwner = 100,
  cudaGPUDirectRDMAWritesOrderingAllDevices = 200,
};
