// What the simulated GPU says of itself: the limits of its generation, on a very small chip.
#include <algorithm>
#include <climits>
#include <cstring>

#include "runtime/api_call.h"

namespace cudasim {
namespace {

struct Generation {
  int architecture;
  int threads, blocks;  // of a multiprocessor
  std::size_t shared_kib;
};
constexpr Generation generations[] = {{75, 1024, 16, 64},
                                      {80, 2048, 32, 164},
                                      {86, 1536, 16, 100},
                                      {89, 1536, 24, 100},
                                      {90, 2048, 32, 228}};

template <std::size_t count>
void set(int (&field)[count], const int (&values)[count]) {
  std::copy_n(values, count, field);
}

void set_texture_limits(cudaDeviceProp& device) {
  device.textureAlignment = device.surfaceAlignment = 512;
  device.texturePitchAlignment = 32;
  device.maxTexture1D = 131072;
  device.maxTexture1DLinear = 1 << 28;
  device.maxSurface1D = device.maxTextureCubemap = device.maxSurfaceCubemap =
      device.maxTexture1DMipmap = 32768;
  for (auto* field : {&device.maxTexture2D, &device.maxSurface2D}) set(*field, {131072, 65536});
  for (auto* field : {&device.maxTexture3D, &device.maxSurface3D})
    set(*field, {16384, 16384, 16384});
  for (auto* field : {&device.maxTexture1DLayered, &device.maxSurface1DLayered})
    set(*field, {32768, 2048});
  for (auto* field : {&device.maxTexture2DLayered, &device.maxSurface2DLayered})
    set(*field, {32768, 32768, 2048});
  for (auto* field : {&device.maxTextureCubemapLayered, &device.maxSurfaceCubemapLayered})
    set(*field, {32768, 2046});
  set(device.maxTexture2DLinear, {131072, 65000, 2097120});
}

cudaDeviceProp make_properties() {
  const Generation& generation = *std::find_if(
      std::begin(generations), std::end(generations) - 1,
      [](const Generation& known) { return known.architecture == machine().architecture; });
  cudaDeviceProp device{};
  std::strcpy(device.name, "CUDA Ladder CPU simulator");
  device.major = generation.architecture / 10;
  device.minor = generation.architecture % 10;
  device.multiProcessorCount = machine().multiprocessors;
  device.warpSize = warp_size;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiProcessor = generation.threads;
  device.maxBlocksPerMultiProcessor = generation.blocks;
  set(device.maxThreadsDim, {1024, 1024, 64});
  set(device.maxGridSize, {INT_MAX, 65535, 65535});
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;

  device.totalGlobalMem = std::size_t(setting("CUDASIM_MEMORY_MB", {1, 65536}, 8192)) << 20;
  device.totalConstMem = 64 << 10;
  device.sharedMemPerBlock = 48 << 10;
  device.sharedMemPerMultiprocessor = generation.shared_kib << 10;
  device.reservedSharedMemPerBlock = device.major >= 8 ? 1024 : 0;
  device.sharedMemPerBlockOptin =
      device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
  device.l2CacheSize = 256 << 10;
  if (device.major >= 8) {
    device.persistingL2CacheMaxSize = device.l2CacheSize / 2;
    device.accessPolicyMaxWindowSize = 128 << 20;
  }
  device.memPitch = INT_MAX;
  set_texture_limits(device);

  // Placeholders, so that formulas which divide by them still work.
  device.clockRate = device.memoryClockRate = 1'000'000;
  device.memoryBusWidth = 64;
  device.singleToDoublePrecisionPerfRatio = 32;

  device.asyncEngineCount = 2;
  device.deviceOverlap = device.concurrentKernels = device.streamPrioritiesSupported = 1;
  device.unifiedAddressing = device.managedMemory = 1;
  device.concurrentManagedAccess = int(setting("CUDASIM_CONCURRENT_MANAGED", {0, 1}, 1));
  device.canMapHostMemory = device.hostRegisterSupported = device.memoryPoolsSupported = 1;
  device.canUseHostPointerForRegisteredMem = device.computePreemptionSupported = 1;
  device.cooperativeLaunch = 1;
  device.clusterLaunch = device.major >= 9;
  device.globalL1CacheSupported = device.localL1CacheSupported = 1;
  return device;
}

cudaDeviceProp properties_of(int device) {
  cudaDeviceProp properties = device_properties();
  properties.pciBusID = device;
  properties.uuid.bytes[0] = char(device);
  return properties;
}

}  // namespace

const cudaDeviceProp& device_properties() {
  static const cudaDeviceProp properties = make_properties();
  return properties;
}

cudaError_t get_attribute(int& value, cudaDeviceAttr attribute, int device) {
  if (!is_device_number(device)) return cudaErrorInvalidDevice;
  const cudaDeviceProp properties = properties_of(device);
#define GIVE_FIELD(name, number, field) \
  if (attribute == name) return give(&value, properties.field);
  CUDASIM_DEVICE_ATTRIBUTES(GIVE_FIELD)
#undef GIVE_FIELD
  return cudaErrorInvalidValue;
}

}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return api_query([&] {
    return is_device_number(device) ? give(properties, properties_of(device))
                                    : cudaErrorInvalidDevice;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return api_query(
      [&] { return value ? get_attribute(*value, attribute, device) : cudaErrorInvalidValue; });
}

cudaError_t cudaDeviceGetPCIBusId(char* id, int room, int device) {
  return api_query([&] {
    if (!is_device_number(device)) return cudaErrorInvalidDevice;
    return id && room > 0 && std::snprintf(id, room, "0000:%02X:00.0", device) < room
               ? cudaSuccess
               : cudaErrorInvalidValue;
  });
}
