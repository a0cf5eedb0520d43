#include "runtime/pools.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <unordered_map>

#include "runtime/allocation.h"
#include "runtime/api_call.h"
#include "runtime/capture.h"
#include "runtime/copies.h"
#include "runtime/handle_table.h"
#include "runtime/misuse.h"
#include "runtime/peers.h"
#include "runtime/streams.h"

namespace cudasim {
namespace {

constexpr std::uint64_t pool_piece = 2 << 20;  // a pool grows and shrinks by whole pieces

std::uint64_t whole_pieces(std::uint64_t bytes) {
  return (bytes + pool_piece - 1) / pool_piece * pool_piece;
}

struct Pool {
  int device;
  std::size_t max_size = 0;
  DeviceSet barred_devices = all_devices_but(device);
  bool destroyed = false;  // but kept until its last allocation is freed

  int reuse_policies[3] = {1, 1, 1};
  std::uint64_t threshold = 0;
  std::uint64_t reserved = 0, reserved_high = 0;
  std::uint64_t used = 0, used_high = 0;

  void set_reserved(std::uint64_t bytes) {
    context_of(device).memory_used += bytes - reserved;
    reserved = bytes;
    reserved_high = std::max(reserved_high, reserved);
  }
  void trim_to(std::uint64_t bytes) {
    if (bytes < reserved) set_reserved(whole_pieces(std::max(bytes, used)));
  }
  bool has_room_for(std::size_t size) const {
    const std::size_t obtainable = reserved + context_of(device).memory_free();
    return size <= obtainable && whole_pieces(used + size) <= obtainable &&
           (max_size == 0 || used + size <= whole_pieces(max_size));
  }
};

auto& pools() { return machine().part<HandleTable<cudaMemPool_t, Pool>>(); }
auto& pool_of_region() {
  return machine().part<std::unordered_map<const Region*, cudaMemPool_t>>();
}

cudaMemPool_t default_pool(int number) {
  Context& device = context_of(number);
  if (!device.default_pool) pools().create(&device.default_pool, {number});
  return device.default_pool;
}

cudaMemPool_t current_pool(int device) {
  const cudaMemPool_t chosen = context_of(device).chosen_pool;
  return chosen ? chosen : default_pool(device);
}

void trim_if_destroyed(cudaMemPool_t handle, Pool& pool) {
  if (!pool.destroyed) return;
  pool.trim_to(0);
  if (pool.used == 0) pools().destroy(handle);
}

template <class Work>
cudaError_t pool_call(cudaMemPool_t handle, Work work) {
  return api_call([&] {
    Pool* pool = pools().find(handle);
    return pool && !pool->destroyed ? work(*pool) : cudaErrorInvalidValue;
  });
}

// Null for the attributes that are not counts of bytes.
std::uint64_t* byte_count(Pool& pool, cudaMemPoolAttr attribute) {
  switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
      return &pool.threshold;
    case cudaMemPoolAttrReservedMemCurrent:
      return &pool.reserved;
    case cudaMemPoolAttrReservedMemHigh:
      return &pool.reserved_high;
    case cudaMemPoolAttrUsedMemCurrent:
      return &pool.used;
    case cudaMemPoolAttrUsedMemHigh:
      return &pool.used_high;
    default:
      return nullptr;
  }
}

int* reuse_policy(Pool& pool, cudaMemPoolAttr attribute) {
  const std::size_t index = attribute - cudaMemPoolReuseFollowEventDependencies;
  return index < std::size(pool.reuse_policies) ? &pool.reuse_policies[index] : nullptr;
}

cudaError_t check_allocation_stream(cudaStream_t stream) {
  if (is_capturing(stream)) unsupported("allocating or freeing inside a graph");
  const cudaError_t error = check_stream(stream);
  return error ? error : check_implicit_wait(stream);
}

}  // namespace

void return_to_pool(const Region& region) {
  const cudaMemPool_t handle = pool_of_region().extract(&region).mapped();
  Pool& pool = *pools().find(handle);
  pool.used -= region.size;
  trim_if_destroyed(handle, pool);
}

void trim_pools_of(int device) {
  for (auto& [handle, pool] : pools()) {
    if (pool.device == device) pool.trim_to(pool.threshold);
  }
}

void destroy_pools_of(int device) { pools().destroy_all_of(device); }

}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t handle,
                                    cudaStream_t stream) {
  return pool_call(handle, [&](Pool& pool) {
    if (const cudaError_t error = check_allocation_stream(stream)) return error;
    if (const cudaError_t error = give(pointer, nullptr); error || size == 0) return error;
    Region* region = pool.has_room_for(size) ? new_allocation(size, MemorySpace::device) : nullptr;
    if (!region) return pool.max_size ? cudaErrorMemoryAllocation : out_of_memory(size);

    region->pooled = true;
    region->device = pool.device;
    region->barred_devices = pool.barred_devices;
    pool_of_region()[region] = handle;
    pool.used += size;
    pool.used_high = std::max(pool.used_high, pool.used);
    pool.set_reserved(std::max(pool.reserved, whole_pieces(pool.used)));
    *pointer = region->data;
    return submit(stream,
                  instant_operation(cudaGraphNodeTypeEmpty, "cudaMallocAsync", [=](Task& task) {
                    announce(task, {Transfer::allocation, extent_of(region->data, size), {}});
                  }));
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  return api_call([&] {
    if (const cudaError_t error = check_stream(stream)) return error;
    return cudaMallocFromPoolAsync(pointer, size, current_pool(device_of(stream)), stream);
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return api_call([&] {
    if (const cudaError_t error = check_allocation_stream(stream)) return error;
    if (!pointer) return cudaSuccess;
    if (!freeable_device_memory(pointer)) return misused_free(pointer);
    return submit(stream,
                  instant_operation(cudaGraphNodeTypeEmpty, "cudaFreeAsync", [=](Task& task) {
                    if (Region* region = freeable_device_memory(pointer)) release(*region, task);
                  }));
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return api_call([&] {
    return is_device_number(device) ? give(pool, default_pool(device)) : cudaErrorInvalidDevice;
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return api_call([&] {
    return is_device_number(device) ? give(pool, current_pool(device)) : cudaErrorInvalidDevice;
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t handle) {
  return pool_call(handle, [&](const Pool& pool) {
    if (!is_device_number(device)) return cudaErrorInvalidDevice;
    if (pool.device != device) return cudaErrorInvalidValue;
    return give(&context_of(device).chosen_pool, handle);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return api_call([&] {
    if (!properties || properties->allocType != cudaMemAllocationTypePinned)
      return cudaErrorInvalidValue;
    const cudaMemLocation location = properties->location;
    if (location.type > cudaMemLocationTypeDevice) unsupported("pools of host memory");
    if (location.type != cudaMemLocationTypeDevice || !is_device_number(location.id))
      return cudaErrorInvalidValue;
    return pools().create(pool, {location.id, properties->maxSize});
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle) {
  return pool_call(handle, [&](Pool& pool) {
    Context& device = context_of(pool.device);
    if (handle == device.default_pool) return cudaErrorInvalidValue;
    if (handle == device.chosen_pool) device.chosen_pool = nullptr;
    pool.destroyed = true;
    trim_if_destroyed(handle, pool);
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return pool_call(handle, [&](Pool& pool) {
    if (const int* policy = reuse_policy(pool, attribute))
      return give(static_cast<int*>(value), *policy);
    const std::uint64_t* bytes = byte_count(pool, attribute);
    return bytes ? give(static_cast<std::uint64_t*>(value), *bytes) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return pool_call(handle, [&](Pool& pool) {
    if (!value) return cudaErrorInvalidValue;
    if (int* policy = reuse_policy(pool, attribute))
      return give(policy, *static_cast<int*>(value) != 0);
    const std::uint64_t bytes = *static_cast<std::uint64_t*>(value);
    if (attribute == cudaMemPoolAttrReleaseThreshold) return give(&pool.threshold, bytes);
    // A high-water mark can only be reset, which brings it down to the present level.
    if (bytes != 0) return cudaErrorInvalidValue;
    if (attribute == cudaMemPoolAttrReservedMemHigh)
      return give(&pool.reserved_high, pool.reserved);
    if (attribute == cudaMemPoolAttrUsedMemHigh) return give(&pool.used_high, pool.used);
    return cudaErrorInvalidValue;
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t handle, const cudaMemAccessDesc* access,
                                 size_t count) {
  return pool_call(handle, [&](Pool& pool) {
    if (count > 0 && !access) return cudaErrorInvalidValue;
    DeviceSet barred = pool.barred_devices;
    for (size_t i = 0; i < count; ++i) {
      const int device = access[i].location.id;
      const bool allowed = access[i].flags == cudaMemAccessFlagsProtReadWrite;
      if (access[i].location.type != cudaMemLocationTypeDevice) return cudaErrorInvalidValue;
      if (!is_device_number(device)) return cudaErrorInvalidDevice;
      if (allowed ? device != pool.device && !can_be_peers(device, pool.device)
                  : device == pool.device) {
        return cudaErrorInvalidDevice;
      }
      barred = allowed ? barred & ~only_device(device) : barred | only_device(device);
    }
    pool.barred_devices = barred;
    for (Region* region : machine().memory.allocations()) {
      if (region->pooled && pool_of_region()[region] == handle) region->barred_devices = barred;
    }
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t handle, size_t bytes_to_keep) {
  return pool_call(handle, [&](Pool& pool) {
    pool.trim_to(bytes_to_keep);
    return cudaSuccess;
  });
}
