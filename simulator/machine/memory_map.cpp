#include "machine/memory_map.h"

#include <algorithm>

namespace cudasim {
namespace {

constexpr std::size_t arena_size = std::size_t{1} << 39;

// A freed slot is reused only after this many others of its size, or this many bytes of them.
constexpr std::size_t quarantined_slots = 1024;
constexpr std::size_t quarantined_bytes = std::size_t{8} << 30;

}  // namespace

std::string describe(const Region& region) {
  const std::string size = "the " + std::to_string(region.size) + "-byte ";
  if (!region.label.empty()) return size + "array `" + region.label + "`";
  const bool named = region.is_variable();
  const std::string variable = " variable `" + region.name + "`";
  switch (region.space) {
    case MemorySpace::device:
      if (region.pooled) return size + "cudaMallocAsync allocation";
      return size + (named ? "__device__" + variable : "cudaMalloc allocation");
    case MemorySpace::managed:
      return size + (named ? "__managed__" + variable : "cudaMallocManaged allocation");
    case MemorySpace::shared:
      return size + (named ? "__shared__" + variable : "dynamic shared memory");
    case MemorySpace::constant:
      return size + "__constant__" + variable;
    case MemorySpace::symbol:
      return size + "device" + variable;
    case MemorySpace::device_heap:
      return size + "allocation made in a kernel";
    case MemorySpace::pinned:
      break;
  }
  return size + "pinned host allocation";
}

MemoryMap::MemoryMap()
    : arena_(reserve_addresses(arena_size)),
      owner_of_chunk_(make_zeroed<Region*>(arena_size >> chunk_shift)),
      adopted_nearby_(make_zeroed<std::uint16_t>(bucket_count)) {}

MemoryMap::Slot* MemoryMap::take_slot(std::size_t size) {
  std::deque<Slot*>& freed = freed_by_size_[size];
  const bool arena_full = size > arena_size - arena_used_;
  if (freed.size() > quarantined_slots || freed.size() * size > quarantined_bytes ||
      (arena_full && !freed.empty())) {
    Slot* oldest = freed.front();
    freed.pop_front();
    return oldest;
  }
  if (arena_full) return nullptr;

  Slot& slot = slots_.emplace_back();
  slot.extent = {arena_.begin + arena_used_, size};
  std::fill_n(&owner_of_chunk_[arena_used_ >> chunk_shift], size >> chunk_shift, &slot);
  arena_used_ += size;
  return &slot;
}

Region* MemoryMap::allocate(std::size_t size, MemorySpace space) {
  if (size > arena_size / 8) return nullptr;
  std::size_t slot_size = std::size_t{1} << chunk_shift;
  while (slot_size < 3 * size) slot_size *= 2;
  Slot* slot = take_slot(slot_size);
  if (!slot) return nullptr;

  slot->begin = slot->extent.begin + slot_size / 4;
  slot->size = size;
  slot->data = bytes_at(slot->begin);
  slot->space = space;
  slot->label.clear();
  slot->allocated_at = {};
  slot->freed = slot->pooled = false;
  slot->barred_devices = 0;
  return slot;
}

Region& MemoryMap::adopt(AddressRange range, MemorySpace space) {
  Region& region = adopted_[range.begin];
  static_cast<AddressRange&>(region) = range;
  region.data = bytes_at(range.begin);
  region.space = space;
  count_adopted(range, 1);
  return region;
}

void MemoryMap::count_adopted(AddressRange range, int change) {
  const std::size_t buckets = std::min((range.size >> bucket_shift) + 2, bucket_count);
  for (std::size_t i = 0; i < buckets; ++i) {
    adopted_nearby_[(bucket_of(range.begin) + i) % bucket_count] += change;
  }
}

void MemoryMap::free(Region& region) {
  if (!in_arena(region.begin)) {
    count_adopted(region, -1);
    adopted_.erase(Address{region.begin});
    return;
  }
  Slot& slot = static_cast<Slot&>(region);
  slot.freed = true;
  slot.is_watched = false;
  slot.forget_parts();
  discard_contents(slot.extent);
  freed_by_size_[slot.extent.size].push_back(&slot);
}

Region* MemoryMap::live_region_at(Address address) {
  Region* region = find(address);
  return region && !region->freed && region->contains(address) ? region : nullptr;
}

Region* MemoryMap::adopted_within(AddressRange range) {
  const auto after = adopted_.lower_bound(range.end());
  if (after == adopted_.begin()) return nullptr;
  Region& before = std::prev(after)->second;
  return before.end() > range.begin ? &before : nullptr;
}

std::vector<Region*> MemoryMap::allocations() {
  std::vector<Region*> regions;
  for (Slot& slot : slots_) {
    if (!slot.freed && !slot.is_variable()) regions.push_back(&slot);
  }
  for (auto& [address, region] : adopted_) {
    if (!region.is_variable()) regions.push_back(&region);
  }
  return regions;
}

}  // namespace cudasim
