#include "runtime/managed.h"

#include <algorithm>
#include <array>
#include <map>

#include "runtime/allocation.h"
#include "runtime/api_call.h"
#include "runtime/capture.h"
#include "runtime/streams.h"

namespace cudasim {
namespace {

constexpr std::size_t page_size = 4096;

// Indexed by cudaMemRangeAttribute, which starts at 1.
using Hints = std::array<int, 5>;
constexpr Hints no_hints = {0, 0, cudaInvalidDeviceId, cudaInvalidDeviceId, cudaInvalidDeviceId};

struct PageHints {
  Hints values = no_hints;
  DeviceSet accessed_by = 0;
  bool accessed_by_host = false;
};
struct HintsByPage : std::map<Address, PageHints> {};

// Says which kernels may use the allocation, where the host cannot use it at the same time.
struct Attachment {
  unsigned flags = cudaMemAttachGlobal;
  cudaStream_t stream = nullptr;
};

HintsByPage& hints_for(const void* pointer) { return live_region_at(pointer)->part<HintsByPage>(); }

bool is_managed(const void* pointer, std::size_t size) {
  const Region* region = live_region_at(pointer);
  return size > 0 && region && region->space == MemorySpace::managed &&
         region->contains(address_of(pointer), size);
}

bool is_location(int device) { return device == cudaCpuDeviceId || is_device_number(device); }
bool pages_can_move() { return device_properties().concurrentManagedAccess; }

int device_number(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeInvalid) return cudaInvalidDeviceId;
  if (location.type != cudaMemLocationTypeDevice) return cudaCpuDeviceId;
  return location.id >= 0 ? location.id : cudaInvalidDeviceId;
}

template <class Visit>
void for_each_page(const void* pointer, std::size_t size, Visit visit) {
  const Address last = (address_of(pointer) + size - 1) / page_size;
  for (Address page = address_of(pointer) / page_size; page <= last; ++page) {
    visit(hints_for(pointer)[page]);
  }
}

void apply(cudaMemoryAdvise advice, int device, PageHints& page) {
  const bool set = advice % 2 == 1;  // each Set is followed by its Unset
  if (advice <= cudaMemAdviseUnsetReadMostly) {
    page.values[cudaMemRangeAttributeReadMostly] = set;
  } else if (advice <= cudaMemAdviseUnsetPreferredLocation) {
    page.values[cudaMemRangeAttributePreferredLocation] = set ? device : cudaInvalidDeviceId;
  } else if (device == cudaCpuDeviceId) {
    page.accessed_by_host = set;
  } else {
    page.accessed_by =
        set ? page.accessed_by | only_device(device) : page.accessed_by & ~only_device(device);
  }
}

// The value that all pages have, or else the attribute's default.
int common_value(cudaMemRangeAttribute attribute, const void* pointer, std::size_t size) {
  int common = hints_for(pointer)[address_of(pointer) / page_size].values[attribute];
  for_each_page(pointer, size, [&](const PageHints& page) {
    if (page.values[attribute] != common) common = no_hints[attribute];
  });
  return common;
}

}  // namespace

void attach_to_host(Region& region) { region.part<Attachment>().flags = cudaMemAttachHost; }

const Task* kernel_that_holds(Region& region, const Clock& known) {
  const Attachment& attachment = region.part<Attachment>();
  if (attachment.flags == cudaMemAttachHost) return nullptr;
  for (const auto& [stream, kernel] : last_kernels()) {
    const bool may_use_it = attachment.flags == cudaMemAttachGlobal || stream == attachment.stream;
    if (may_use_it && (!kernel->is_finished || !kernel->is_before(known))) return kernel.get();
  }
  return nullptr;
}

}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
  return api_call([&] {
    const int device = device_number(location);
    if (flags != 0 || !is_managed(pointer, size)) return cudaErrorInvalidValue;
    if (!is_location(device) || !pages_can_move()) return cudaErrorInvalidDevice;
    if (const cudaError_t error = check_stream(stream)) return error;
    if (is_capturing(stream)) unsupported("prefetching inside a graph");
    for_each_page(pointer, size, [&](PageHints& page) {
      page.values[cudaMemRangeAttributeLastPrefetchLocation] = device;
    });
    return cudaSuccess;
  });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return api_call([&] {
    const int device = device_number(location);
    if (!is_managed(pointer, size) || advice < cudaMemAdviseSetReadMostly ||
        advice > cudaMemAdviseUnsetAccessedBy) {
      return cudaErrorInvalidValue;
    }
    const bool names_location =
        advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    if (names_location &&
        (!is_location(device) || (device != cudaCpuDeviceId && !pages_can_move()))) {
      return cudaErrorInvalidDevice;
    }
    for_each_page(pointer, size, [&](PageHints& page) { apply(advice, device, page); });
    return cudaSuccess;
  });
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t data_size, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t size) {
  return api_call([&] {
    const bool is_list = attribute == cudaMemRangeAttributeAccessedBy;
    const size_t count = data_size / sizeof(int);
    if (!data || count == 0 || data_size % sizeof(int) != 0 || (count > 1 && !is_list) ||
        attribute < 1 || size_t(attribute) >= no_hints.size() || !is_managed(pointer, size)) {
      return cudaErrorInvalidValue;
    }
    int* values = static_cast<int*>(data);
    std::fill_n(values, count, cudaInvalidDeviceId);
    if (!is_list) return give(values, common_value(attribute, pointer, size));

    DeviceSet by_devices = ~0u;
    bool by_host = true;
    for_each_page(pointer, size, [&](const PageHints& page) {
      by_devices &= page.accessed_by;
      by_host &= page.accessed_by_host;
    });
    size_t listed = 0;
    for (int device = 0; device < device_count() && listed < count; ++device) {
      if (by_devices & only_device(device)) values[listed++] = device;
    }
    if (by_host && listed < count) values[listed] = cudaCpuDeviceId;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size,
                                     unsigned flags) {
  return api_call([&] {
    if (!is_managed(pointer, 1)) return cudaErrorInvalidValue;
    Region& region = *live_region_at(pointer);
    const bool is_whole = region.data == pointer && (size == 0 || size == region.size);
    const bool is_known =
        flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle;
    if (!is_whole || !is_known || (flags == cudaMemAttachSingle && is_legacy_stream(stream)))
      return cudaErrorInvalidValue;
    if (const cudaError_t error = check_stream(stream)) return error;
    region.part<Attachment>() = {flags, identity_of(stream)};
    return cudaSuccess;
  });
}
