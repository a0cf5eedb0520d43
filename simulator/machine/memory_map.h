// Every piece of memory that a kernel may touch, and the way from an address to its piece.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "machine/location.h"
#include "machine/parts.h"

namespace cudasim {

struct Block;

enum class MemorySpace {
  device,
  device_heap,
  managed,
  pinned,
  constant,
  shared,
  symbol,  // what the name of a __device__ or __constant__ variable means in host code
};

using DeviceSet = unsigned;  // a bit for each device
constexpr DeviceSet only_device(int device) { return 1u << device; }

// A region of shared memory has its address in the block's window. All others are in host memory.
struct Region : AddressRange, Parts {
  char* data = nullptr;
  MemorySpace space = MemorySpace::device;
  std::string name;   // of a variable
  std::string label;  // of an allocation, if the program gave it one
  Location allocated_at;
  bool freed = false;
  bool pooled = false;
  int device = 0;                // that was current when it was allocated
  DeviceSet barred_devices = 0;  // whose kernels cannot reach it
  Block* owner = nullptr;        // of shared memory

  // Host code skips the lock, and the checkers, while this is false.
  std::atomic<bool> is_watched{false};

  bool is_variable() const { return !name.empty(); }
  bool host_may_touch() const {
    return space == MemorySpace::managed || space == MemorySpace::pinned;
  }
};

// "the 676-byte cudaMalloc allocation", "the 256-byte __shared__ variable `tile`"
std::string describe(const Region& region);

// Allocations live in one huge arena, each in the middle of a slot several times its size. So an
// index that overshoots lands in mapped, unused memory, and still tells which array was meant.
class MemoryMap {
 public:
  MemoryMap();

  // Null if the arena is full. The address is a multiple of 512.
  Region* allocate(std::size_t size, MemorySpace space);

  // For memory outside the arena: the host's variables, and what cudaHostRegister pins.
  Region& adopt(AddressRange range, MemorySpace space);

  // A region of the arena stays in the map for a while, so that later uses can be recognised.
  void free(Region& region);

  // The region that this address is in or, in the arena, near. It may have been freed.
  Region* find(Address address) {
    return in_arena(address) ? slot_around(address) : adopted_within({address, 1});
  }
  Region* live_region_at(Address address);
  Region* adopted_within(AddressRange range);

  // All live regions but variables.
  std::vector<Region*> allocations();

  // These three need no lock.
  bool in_arena(Address address) const { return arena_.contains(address); }
  Region* slot_around(Address address) const {
    return owner_of_chunk_[(address - arena_.begin) >> chunk_shift];
  }
  bool may_be_adopted(Address address) const { return adopted_nearby_[bucket_of(address)]; }

 private:
  static constexpr int chunk_shift = 18;  // slots are whole chunks
  static constexpr int bucket_shift = 6;
  static constexpr std::size_t bucket_count = 1 << 16;

  struct Slot : Region {
    AddressRange extent;
  };

  static std::size_t bucket_of(Address address) { return (address >> bucket_shift) % bucket_count; }
  Slot* take_slot(std::size_t size);
  void count_adopted(AddressRange range, int change);

  AddressRange arena_;
  std::size_t arena_used_ = 0;
  ZeroedArray<Region*> owner_of_chunk_;
  std::deque<Slot> slots_;
  std::map<std::size_t, std::deque<Slot*>> freed_by_size_;
  std::map<Address, Region> adopted_;
  ZeroedArray<std::uint16_t> adopted_nearby_;  // how many regions have a byte in each bucket
};

}  // namespace cudasim
