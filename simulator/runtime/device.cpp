#include "runtime/device.h"

#include <cstdio>

#include "cuda.h"
#include "runtime/allocation.h"
#include "runtime/api_call.h"
#include "runtime/capture.h"
#include "runtime/peers.h"
#include "runtime/pools.h"
#include "runtime/streams.h"

namespace cudasim {
namespace {

thread_local int chosen_device = 0;

std::size_t* limit_named(cudaLimit limit) {
  if (limit == cudaLimitMallocHeapSize) return &machine().device(chosen_device).heap_size;
  return std::size_t(limit) < std::size(current_context().limits) ? &current_context().limits[limit]
                                                                  : nullptr;
}

}  // namespace

Context::Context(int device) : barred_devices(all_devices_but(device)) {}

std::size_t Context::memory_free() const {
  return device_properties().totalGlobalMem -
         std::min(memory_used, device_properties().totalGlobalMem);
}

int current_device_number() { return chosen_device; }

DeviceScope::DeviceScope(int device) : previous_(std::exchange(chosen_device, device)) {}
DeviceScope::~DeviceScope() { chosen_device = previous_; }

cudaError_t hear_from(int number) {
  Device& device = machine().device(number);
  std::fwrite(device.printed.data(), 1, device.printed.size(), stdout);
  device.printed.clear();
  trim_pools_of(number);
  device.kernel_error_seen = device.kernel_error != cudaSuccess;
  return device.kernel_error;
}

cudaError_t wait_for_device() {
  for (const TaskHandle& task : last_tasks_of(chosen_device)) machine().wait_for(task);
  return hear_from(chosen_device);
}

}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaGetDeviceCount(int* count) {
  return api_query([&] { return give(count, device_count()); });
}

cudaError_t cudaGetDevice(int* device) {
  return api_query([&] { return give(device, chosen_device); });
}

cudaError_t cudaSetDevice(int device) {
  return api_query([&] {
    return is_device_number(device) ? give(&chosen_device, device) : cudaErrorInvalidDevice;
  });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return api_query([&] { return wanted ? give(device, 0) : cudaErrorInvalidValue; });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api_call([&] {
    if (flags > 0xff) return cudaErrorInvalidValue;
    return give(&current_context().flags, flags | cudaDeviceMapHost);
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api_call([&] { return give(flags, current_context().flags); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api_call([&] {
    return limit_named(limit) ? give(value, *limit_named(limit)) : cudaErrorUnsupportedLimit;
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api_call([&] {
    if (limit == cudaLimitMallocHeapSize && machine().device(chosen_device).heap_was_used)
      return cudaErrorInvalidValue;
    return limit_named(limit) ? give(limit_named(limit), value) : cudaErrorUnsupportedLimit;
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return api_call([&] {
    return preference <= cudaFuncCachePreferEqual
               ? give(&current_context().cache_preference, preference)
               : cudaErrorInvalidValue;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return api_call([&] { return give(preference, current_context().cache_preference); });
}

cudaError_t cudaCtxResetPersistingL2Cache() {
  return api_call([] { return cudaSuccess; });
}

cudaError_t cudaDeviceSynchronize() {
  return api_call([] {
    const cudaError_t error = check_host_wait_for_device();
    return error ? error : wait_for_device();
  });
}

cudaError_t cudaDeviceReset() {
  return api_query([] {
    for (const TaskHandle& task : last_tasks_of(chosen_device)) machine().wait_for(task);
    print_unnoticed_errors();
    const cudaError_t error = wait_for_device();
    const bool is_lost = error == cudaErrorIllegalAddress || error == cudaErrorDevicesUnavailable;
    free_allocations_of(chosen_device);
    destroy_pools_of(chosen_device);
    abandon_captures_of(chosen_device);
    destroy_streams_and_events_of(chosen_device);
    end_peer_access_of(chosen_device);
    machine().program.reset_variables(chosen_device);
    Device& device = machine().device(chosen_device) = {};
    // After such a fault, only a new process gets the GPU back.
    if (is_lost) device.kernel_error = cudaErrorDevicesUnavailable;
    device.kernel_error_seen = is_lost;
    forget_last_error();
    return cudaSuccess;
  });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return api_query([&] { return give(version, CUDART_VERSION); });
}

cudaError_t cudaRuntimeGetVersion(int* version) { return cudaDriverGetVersion(version); }

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned,
                                             unsigned long long,
                                             cudaDriverEntryPointQueryResult* found) {
  return api_query([&] {
    if (!name || !function) return cudaErrorInvalidValue;
    const std::map<std::string_view, void*> served = {
        {"cuTensorMapEncodeTiled", reinterpret_cast<void*>(cuTensorMapEncodeTiled)},
        {"cuTensorMapReplaceAddress", reinterpret_cast<void*>(cuTensorMapReplaceAddress)}};
    if (!served.count(name)) unsupported("the driver API (" + std::string(name) + ")");
    if (found) *found = cudaDriverEntryPointSuccess;
    return give(function, served.at(name));
  });
}
