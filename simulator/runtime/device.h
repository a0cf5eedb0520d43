// The simulated devices: their properties, and the settings that cudaDeviceReset clears.
#pragma once

#include "cudasim/pool_api.h"
#include "cudasim/runtime_api.h"
#include "machine/machine.h"

namespace cudasim {

// The program's one machine, with its instructions and checkers plugged in. Programs call CUDA from
// static constructors and destructors, so it is made on first use and never destroyed.
Machine& machine();

// A part of each Device.
struct Context {
  explicit Context(int device);
  std::size_t memory_free() const;

  // Indexed by cudaLimit. The size of the heap is the Device's own.
  std::size_t limits[7] = {1024, 1 << 20, 0, 2, 2048, 64, 0};
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache_preference = cudaFuncCachePreferNone;
  std::size_t memory_used = 0;
  std::size_t pending_children = 0;  // launched by kernels, and not yet finished with all theirs
  DeviceSet barred_devices;          // those without peer access to this one
  cudaMemPool_t default_pool = nullptr;
  cudaMemPool_t chosen_pool = nullptr;  // by cudaDeviceSetMemPool
};

inline int device_count() { return machine().device_count(); }
inline bool is_device_number(int device) { return device >= 0 && device < device_count(); }
inline DeviceSet all_devices_but(int device) {
  return only_device(device_count()) - 1 - only_device(device);
}

inline Context& context_of(int device) { return machine().device(device).part<Context>(device); }
const cudaDeviceProp& device_properties();  // the same for all
cudaError_t get_attribute(int& value, cudaDeviceAttr attribute, int device);

// Each host thread has its own.
int current_device_number();
inline Context& current_context() { return context_of(current_device_number()); }

// Makes a device the current one for a while.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  int previous_;
};

// For after the host has waited: passes on what kernels have printed, and returns the error of one
// that failed.
cudaError_t hear_from(int device);

// Waits for all the current device's streams, and then hears from it.
cudaError_t wait_for_device();

}  // namespace cudasim
