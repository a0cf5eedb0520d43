#include "runtime/allocation.h"

#include "runtime/api_call.h"
#include "runtime/capture.h"
#include "runtime/copies.h"
#include "runtime/managed.h"
#include "runtime/misuse.h"
#include "runtime/pools.h"

namespace cudasim {
namespace {

constexpr std::size_t pitch_alignment = 512;

bool takes_device_memory(MemorySpace space) {
  return space == MemorySpace::device || space == MemorySpace::managed;
}

cudaError_t allocate(void** pointer, std::size_t size, MemorySpace space) {
  if (!pointer) return cudaErrorInvalidValue;
  *pointer = nullptr;
  if (const cudaError_t error = check_uncapturable_call()) return error;
  if (size == 0) return cudaSuccess;

  Context& context = current_context();
  const bool fits = !takes_device_memory(space) || size <= context.memory_free();
  Region* region = fits ? new_allocation(size, space) : nullptr;
  if (!region) return out_of_memory(size);
  if (takes_device_memory(space)) context.memory_used += size;
  if (space == MemorySpace::device) region->barred_devices = context.barred_devices;
  *pointer = region->data;
  return cudaSuccess;
}

Region* allocation_starting_at(const void* pointer) {
  Region* region = live_region_at(pointer);
  return region && region->data == pointer && !region->is_variable() ? region : nullptr;
}

bool is_registered_host_memory(const Region* region) {
  return region && region->space == MemorySpace::pinned &&
         !machine().memory.in_arena(region->begin);
}

void forget(Region& region) {
  if (region.pooled) {
    return_to_pool(region);
  } else if (takes_device_memory(region.space)) {
    context_of(region.device).memory_used -= region.size;
  }
  machine().memory.free(region);
}

// The call has waited for its own device, but others may still be using the memory.
cudaError_t release_on_host(Region& region, const char* call) {
  const auto task = std::make_shared<Task>();
  task->what = call;
  task->is_hosts = true;
  task->after = machine().host;
  if (device_count() > 1) task->where = Location::of_host_call();
  if (region.space == MemorySpace::device && region.device != current_device_number()) {
    const DeviceScope on_its_device(region.device);
    wait_for_device();
    task->after = machine().host;
  }
  release(region, *task);
  machine().findings.report();
  return cudaSuccess;
}

}  // namespace

Region* live_region_at(const void* pointer) {
  return machine().memory.live_region_at(address_of(pointer));
}

Region* new_allocation(std::size_t size, MemorySpace space) {
  Region* region = machine().memory.allocate(size, space);
  if (!region) return nullptr;
  region->device = current_device_number();
  region->allocated_at = Location::of_host_call();
  machine().tell(&Listener::on_allocation, *region);
  return region;
}

cudaError_t out_of_memory(std::size_t size) {
  // No GPU has a terabyte, so a request like that is not refused for the simulator's sake.
  if (size >> 40 == 0) {
    machine().findings.remark(Location::of_host_call(),
                              "this asks for " + std::to_string(size) +
                                  " bytes, and the simulated GPU has " +
                                  std::to_string(current_context().memory_free()) + " free of " +
                                  std::to_string(device_properties().totalGlobalMem >> 20) +
                                  " MiB. CUDASIM_MEMORY_MB sets its size.");
  }
  return cudaErrorMemoryAllocation;
}

Region* freeable_device_memory(const void* pointer) {
  Region* region = allocation_starting_at(pointer);
  return region && takes_device_memory(region->space) ? region : nullptr;
}

void release(Region& region, Task& task) {
  announce(task, {Transfer::free, extent_of(region.data, region.size), {}});
  forget(region);
}

void free_allocations_of(int device) {
  excuse_later_frees();
  for (Region* region : machine().memory.allocations()) {
    if (region->device == device) forget(*region);
  }
}

}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return api_call([&] { return allocate(pointer, size, MemorySpace::device); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return api_call([&] {
    if (!pitch || width > device_properties().memPitch) return cudaErrorInvalidValue;
    *pitch = (width + pitch_alignment - 1) / pitch_alignment * pitch_alignment;
    size_t size;
    if (__builtin_mul_overflow(*pitch, height, &size)) return cudaErrorMemoryAllocation;
    return allocate(pointer, size, MemorySpace::device);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  return api_call([&] {
    if (!pointer) return cudaErrorInvalidValue;
    size_t rows;
    if (__builtin_mul_overflow(extent.height, extent.depth, &rows))
      return cudaErrorMemoryAllocation;
    *pointer = {nullptr, 0, extent.width, extent.height};
    return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return api_call([&] {
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost) return cudaErrorInvalidValue;
    const cudaError_t error = allocate(pointer, size, MemorySpace::managed);
    if (!error && size > 0 && flags == cudaMemAttachHost) attach_to_host(*live_region_at(*pointer));
    return error;
  });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return api_call([&] {
    if (flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined)) {
      return cudaErrorInvalidValue;
    }
    return allocate(pointer, size, MemorySpace::pinned);
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFree(void* pointer) {
  return api_call([&] {
    if (!pointer) return cudaSuccess;
    if (const cudaError_t error = check_uncapturable_call()) return error;
    if (const cudaError_t error = wait_for_device()) return error;
    Region* region = freeable_device_memory(pointer);
    return region ? release_on_host(*region, "cudaFree") : misused_free(pointer);
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  return api_call([&] {
    if (!pointer) return cudaSuccess;
    if (const cudaError_t error = wait_for_device()) return error;
    Region* region = allocation_starting_at(pointer);
    if (!region || region->space != MemorySpace::pinned || is_registered_host_memory(region)) {
      return misused_free(pointer);
    }
    return release_on_host(*region, "cudaFreeHost");
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  return api_call([&] {
    const AddressRange range{address_of(pointer), size};
    if (size == 0 || flags > 0x0f || machine().memory.in_arena(range.begin) ||
        !is_mapped(range.begin) || !is_mapped(range.end() - 1)) {
      return cudaErrorInvalidValue;
    }
    if (machine().memory.adopted_within(range)) return cudaErrorHostMemoryAlreadyRegistered;
    machine().memory.adopt(range, MemorySpace::pinned).device = current_device_number();
    return cudaSuccess;
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api_call([&] {
    Region* region = allocation_starting_at(pointer);
    if (!is_registered_host_memory(region)) return cudaErrorHostMemoryNotRegistered;
    wait_for_device();
    return release_on_host(*region, "cudaHostUnregister");
  });
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned flags) {
  return api_call([&] {
    const Region* region = live_region_at(host_pointer);
    if (flags != 0 || !region || !region->host_may_touch()) return cudaErrorInvalidValue;
    return give(device_pointer, host_pointer);
  });
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return api_call([&] {
    const size_t total = device_properties().totalGlobalMem;
    if (free_bytes) *free_bytes = current_context().memory_free();
    if (total_bytes) *total_bytes = total;
    return cudaSuccess;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api_call([&] {
    void* same = const_cast<void*>(pointer);
    const Region* region = live_region_at(pointer);
    const int device = region ? region->device : current_device_number();
    cudaPointerAttributes found{cudaMemoryTypeDevice, device, same, nullptr};
    if (!region || region->space == MemorySpace::symbol) {
      found = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
    } else if (region->host_may_touch()) {
      const bool managed = region->space == MemorySpace::managed;
      found = {managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost, device, same, same};
    }
    return give(attributes, found);
  });
}
