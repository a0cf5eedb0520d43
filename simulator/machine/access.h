// Loads and stores, by the lanes of a warp and by tasks.
#pragma once

#include <functional>

#include "machine/memory_map.h"
#include "machine/warp.h"

namespace cudasim {

using ptx::Space;
using Addresses = PerLane<Address>;

// A generic pointer to shared or local memory is an address in a window that no host memory can be
// in. In a shared address, the byte above the low three is 0 for the block's own memory, and 1 plus
// its rank for that of any block of the cluster.
constexpr Address shared_window = Address{0x7e51} << 48, local_window = Address{0x7e10} << 48;
constexpr int rank_shift = 24;
inline bool is_in_window(Address address, Address window) { return (address - window) >> 32 == 0; }

enum class AccessKind : std::uint8_t {
  read,
  volatile_read,
  atomic_read,  // relaxed or acquire
  write,
  volatile_write,
  atomic_write,
  atomic,  // reads and writes
};
constexpr bool is_read(AccessKind kind) { return kind < AccessKind::write; }
constexpr bool is_plain(AccessKind kind) {
  return kind == AccessKind::read || kind == AccessKind::write;
}
constexpr bool is_volatile(AccessKind kind) {
  return kind == AccessKind::volatile_read || kind == AccessKind::volatile_write;
}
constexpr bool is_atomic(AccessKind kind) { return !is_plain(kind) && !is_volatile(kind); }

// What each lane asks for.
struct Request {
  Space space;
  std::uint32_t size;  // at most 16 bytes
  AccessKind kind;
  Scope scope = Scope::system;  // of an atomic
  std::uint32_t alignment = size;
  bool is_counted = true;  // by the profile, as one request of the warp
  bool may_read_unwritten = false;
  bool is_compare_and_swap = false;

  // With an agent, the access lasts until that agent is known to have passed the warp's present
  // time. In its place a wgmma has the number of its group, and a copy that completes on an
  // mbarrier has the phase of that barrier.
  Agent agent = agents::thread;
  bool is_generic_proxy = false;  // st.async and red.async, which need no proxy fence
  int issuer = -1;  // the lane that asked, if the lanes given are only slots for its pieces
  std::uint32_t barrier_block = 0;
  Time phase = 0;
};

// What listeners hear, just before memory changes.
struct Access {
  struct Piece {
    Region* region;
    Lanes lanes;
  };

  Warp& warp;
  const Request& request;
  Site site;
  const Row* stored = nullptr;  // the words that a store is about to write
  Addresses offsets;            // within each lane's region
  bool is_contiguous = false;   // all 32 lanes, in one region, each just after the one before
  int piece_count = 0;
  Piece pieces[warp_size];

  Access(Warp& by, const Request& asked) : warp(by), request(asked), site(by.site()) {}
  const Piece* begin() const { return pieces; }
  const Piece* end() const { return pieces + piece_count; }
};

// An access that no memory answers. It reads zeros or writes nothing, unless it ends the launch.
struct StrayAccess {
  enum Cause { outside, outside_frame, misaligned, freed, other_device, read_only };

  const Warp& warp;
  const Request& request;
  int lane;
  Cause cause;
  Address address;
  const Region* nearby;   // may be null
  std::ptrdiff_t offset;  // from its start
};

// Each lane's bytes are in its column of up to four rows. The rest of a row that is not filled is
// 0.
void load(Warp& warp, Lanes lanes, const Request& request, const Addresses& addresses, Row* words);
void store(Warp& warp, Lanes lanes, const Request& request, const Addresses& addresses,
           const Row* words);

// Calls `change` with the bytes of each lane in turn.
void update(Warp& warp, Lanes lanes, const Request& request, const Addresses& addresses,
            const std::function<void(int lane, char* bytes)>& change);

// The block whose memory a shared address is in, or null if the cluster has no such block.
Block* owner_of_shared(Block& from, std::uint32_t address);

// Rows of bytes that a task reads or writes. The region is null for ordinary host memory.
struct Extent {
  Region* region = nullptr;
  std::size_t offset = 0, width = 0, pitch = 0, rows = 1;
  const char* first_byte = nullptr;  // given for the two sides of a copy

  std::size_t end() const { return offset + (rows - 1) * pitch + width; }
  bool overlaps(std::size_t first, std::size_t size) const;
};

struct Transfer {
  enum Kind { copy, read, write, allocation, free };

  Kind kind;
  Extent to, from;
};

}  // namespace cudasim
