#include "machine/access.h"

#include <algorithm>

#include "machine/machine.h"

namespace cudasim {
namespace {

// A region, or local memory, and the address of its start in the same terms as the lane's own.
struct Target {
  Region* region = nullptr;
  Address base = 0;
  bool is_local = false;
};

Target find_shared(Block& block, Address address) {
  const Address window = address & ~Address{(1 << rank_shift) - 1};
  Block* owner = owner_of_shared(block, std::uint32_t(address));
  if (!owner) return {};
  const Address wanted = address - window;
  Region* nearest = nullptr;
  for (Region& region : owner->shared) {
    if (wanted < region.begin) {
      // An index more often runs past the end of an array than before the start of the next.
      if (!nearest || 4 * (region.begin - wanted) < wanted - nearest->end()) nearest = &region;
      break;
    }
    nearest = &region;
    if (wanted < region.end()) break;
  }
  return {nearest, window + nearest->begin};
}

Target find_target(Warp& warp, Space space, Address address) {
  if (space == Space::local || space == Space::parameter) return {nullptr, 0, true};
  if (space == Space::shared) return find_shared(warp.block, address);
  if (space == Space::generic) {
    if (is_in_window(address, local_window)) return {nullptr, local_window, true};
    if (is_in_window(address, shared_window)) return find_shared(warp.block, address);
  }
  Region* region = warp.machine().memory.find(address);
  if (!region || region->space == MemorySpace::symbol) return {};
  return {region, region->begin};
}

[[gnu::cold]] void report_stray(Warp& warp, const Request& request, int lane,
                                StrayAccess::Cause cause, Address address, const Target& target) {
  const Region* nearby = target.region;
  warp.machine().tell(&Listener::on_stray_access,
                      StrayAccess{warp, request, lane, cause, address, nearby,
                                  std::ptrdiff_t(address - target.base)});
  // As on a GPU, a kernel goes on after a small overrun of an allocation or of shared memory.
  const bool is_fatal = !nearby || cause == StrayAccess::other_device ||
                        (cause == StrayAccess::outside && nearby->space != MemorySpace::shared &&
                         (nearby->is_variable() || !warp.machine().memory.in_arena(address)));
  if (!is_fatal) return;
  if (warp.machine().findings.is_latest_expected()) throw LaunchFailure{cudaSuccess};
  throw LaunchFailure{cause == StrayAccess::misaligned ? cudaErrorMisalignedAddress
                                                       : cudaErrorIllegalAddress};
}

std::optional<StrayAccess::Cause> fault_of(const Warp& warp, const Request& request,
                                           const Target& target, Address address) {
  const Region* region = target.region;
  const std::size_t size = target.is_local ? warp.local_size() : region ? region->size : 0;
  const Address offset = address - target.base;
  if (region && region->freed) return StrayAccess::freed;
  if (offset >= size || request.size > size - offset) {
    return target.is_local ? StrayAccess::outside_frame : StrayAccess::outside;
  }
  if (!region) return std::nullopt;
  if (region->barred_devices & only_device(warp.block.grid.device()))
    return StrayAccess::other_device;
  if (region->space == MemorySpace::constant && !is_read(request.kind))
    return StrayAccess::read_only;
  return std::nullopt;
}

// Sorts the lanes by region. Returns those that are in local memory.
Lanes sort_lanes(Access& access, Lanes lanes, const Addresses& addresses) {
  Warp& warp = access.warp;
  const Request& request = access.request;
  Lanes local = 0;
  for (Lanes left = lanes; left;) {
    const int lane = first_lane(left);
    const Target target = find_target(warp, request.space, addresses[lane]);
    if (const auto cause = fault_of(warp, request, target, addresses[lane])) {
      report_stray(warp, request, lane, *cause, addresses[lane], target);
      left &= ~only_lane(lane);
      continue;
    }
    const Address last = (target.is_local ? warp.local_size() : target.region->size) - request.size;
    Address outside = 0;
    for (int each = 0; left == lanes && each < warp_size; ++each) {
      access.offsets[each] = addresses[each] - target.base;
      outside |=
          access.offsets[each] | (last - access.offsets[each]);  // one of which is then negative
    }
    Lanes inside = left;
    if (left != lanes || outside >> 63) {
      inside &= lanes_where([&](int each) { return addresses[each] - target.base <= last; });
      for (const int other : each(left == lanes ? 0 : inside))
        access.offsets[other] = addresses[other] - target.base;
    }
    if (target.is_local) {
      local |= inside;
    } else {
      access.pieces[access.piece_count++] = {target.region, inside};
    }
    left &= ~inside;
  }
  return local;
}

// Finds the lanes' memory, tells the listeners, and returns the lanes that are in local memory.
Lanes resolve(Access& access, Lanes lanes, const Addresses& addresses) {
  const Request& request = access.request;
  const Lanes local = sort_lanes(access, lanes, addresses);
  Row low;
  for (int lane = 0; lane < warp_size; ++lane) low[lane] = std::uint32_t(addresses[lane]);
  if (const Lanes misaligned = lanes & lanes_where([&](int lane) {
                                 return (low[lane] & (request.alignment - 1)) != 0;
                               })) {
    const int lane = first_lane(misaligned);
    report_stray(access.warp, request, lane, StrayAccess::misaligned, addresses[lane], {});
  }
  if (access.piece_count == 0) return local;

  const Access::Piece& first = access.pieces[0];
  if (first.lanes == all_lanes && first.region->size >> 32 == 0) {
    std::uint32_t strays = 0;
    for (std::uint32_t lane = 0; lane < warp_size; ++lane)
      strays |= low[lane] ^ (low[0] + lane * request.size);
    access.is_contiguous = strays == 0;
  }
  access.warp.note_access(addresses[first_lane(lanes)]);
  access.warp.machine().tell(&Listener::on_access, access);
  return local;
}

char& local_byte(Warp& warp, int lane, Address offset) {
  return reinterpret_cast<char*>(&warp.local_rows()[offset / 4][lane])[offset % 4];
}

char& byte_in(Row* words, int lane, std::size_t byte) {
  return reinterpret_cast<char*>(&words[byte / 4][lane])[byte % 4];
}

// Moves bytes between memory and a lane's column. `Move` takes the two in that order.
template <class Move>
void move_pieces(const Access& access, Row* words, Move move) {
  const std::size_t size = access.request.size;
  for (const auto& [region, lanes] : access) {
    if (size == 4 && access.is_contiguous) {
      move(region->data + access.offsets[0], words[0].data(), sizeof(Row));
    } else if (size % 4 == 0) {
      for (std::size_t word = 0; word < size / 4; ++word) {
        char* data = region->data + 4 * word;
        if (lanes == all_lanes) {
          for (int lane = 0; lane < warp_size; ++lane)
            move(data + access.offsets[lane], &words[word][lane], 4);
        } else {
          for (const int lane : each(lanes))
            move(data + access.offsets[lane], &words[word][lane], 4);
        }
      }
    } else if (size == 2) {
      for (const int lane : each(lanes))
        move(region->data + access.offsets[lane], &words[0][lane], 2);
    } else {
      for (const int lane : each(lanes)) {
        for (std::size_t byte = 0; byte < size; ++byte) {
          move(region->data + access.offsets[lane] + byte, &byte_in(words, lane, byte), 1);
        }
      }
    }
  }
}

template <class Move>
void move_locals(const Access& access, Lanes lanes, Row* words, Move move) {
  const std::size_t size = access.request.size;
  for (const int lane : each(lanes)) {
    const Address offset = access.offsets[lane];
    if ((offset | size) % 4 == 0) {
      for (std::size_t byte = 0; byte < size; byte += 4) {
        move(&local_byte(access.warp, lane, offset + byte), &byte_in(words, lane, byte), 4);
      }
    } else {
      for (std::size_t byte = 0; byte < size; ++byte) {
        move(&local_byte(access.warp, lane, offset + byte), &byte_in(words, lane, byte), 1);
      }
    }
  }
}

template <class Visit>
void for_each_flag(const Access& access, Visit visit) {
  for (const auto& [region, lanes] : access) {
    const Address window =
        region->owner ? shared_window + (Address(region->owner->rank) << rank_shift) : 0;
    for (const int lane : each(lanes)) {
      visit(lane, window + region->begin + access.offsets[lane], region->owner != nullptr);
    }
  }
}

void observe_flags(const Access& access) {
  if (!may_observe(access.warp)) return;
  for_each_flag(access, [&](int lane, Address flag, bool) { observe(access.warp, lane, flag); });
}

void publish_flags(const Access& access) {
  if (!may_publish(access.warp)) return;
  for_each_flag(access, [&](int lane, Address flag, bool is_shared) {
    publish(access.warp, lane, flag, is_shared);
  });
}

std::uint64_t digest_of_memory(const Access& access) {
  std::uint64_t digest = 0;
  for (const auto& [region, lanes] : access) {
    for (const int lane : each(lanes)) {
      std::uint64_t halves[2] = {};
      std::memcpy(halves, region->data + access.offsets[lane], access.request.size);
      digest = digest * 0x9e3779b97f4a7c15 + halves[0] + 3 * halves[1] + 1;
    }
  }
  return digest;
}

void note_poll(const Access& access, std::uint64_t found) {
  access.warp.note_poll(found, access.pieces[0].region->space != MemorySpace::shared);
}

}  // namespace

Block* owner_of_shared(Block& from, std::uint32_t address) {
  const std::size_t tag = address >> rank_shift;
  if (tag == 0) return &from;
  return tag <= from.cluster.blocks.size() ? &from.cluster.blocks[tag - 1] : nullptr;
}

bool Extent::overlaps(std::size_t first, std::size_t size) const {
  if (first + size <= offset || first >= end()) return false;
  if (rows == 1 || first < offset) return true;
  const std::size_t column = (first - offset) % pitch;
  return column < width || column + size > pitch;
}

void load(Warp& warp, Lanes lanes, const Request& request, const Addresses& addresses, Row* words) {
  Access access(warp, request);
  const Lanes local = resolve(access, lanes, addresses);
  const bool fills_rows =
      access.piece_count > 0 && access.pieces[0].lanes == all_lanes && request.size % 4 == 0;
  if (!fills_rows) std::fill_n(words, (request.size + 3) / 4, Row{});
  const auto move = [](const char* memory, void* column, std::size_t size) {
    std::memcpy(column, memory, size);
  };
  move_pieces(access, words, move);
  move_locals(access, local, words, move);
  if (is_plain(request.kind) || access.piece_count == 0) return;
  observe_flags(access);
  note_poll(access, digest_of_memory(access));
}

void store(Warp& warp, Lanes lanes, const Request& request, const Addresses& addresses,
           const Row* words) {
  Access access(warp, request);
  access.stored = words;
  const Lanes local = resolve(access, lanes, addresses);
  const std::uint64_t before = is_plain(request.kind) ? 0 : digest_of_memory(access);
  const auto move = [](char* memory, const void* column, std::size_t size) {
    std::memcpy(memory, column, size);
  };
  move_pieces(access, const_cast<Row*>(words), move);
  move_locals(access, local, const_cast<Row*>(words), move);
  if (is_plain(request.kind)) return;
  publish_flags(access);
  warp.block.grid.round.flag_changed |= digest_of_memory(access) != before;
}

void update(Warp& warp, Lanes lanes, const Request& request, const Addresses& addresses,
            const std::function<void(int lane, char* bytes)>& change) {
  Access access(warp, request);
  if (const Lanes local = resolve(access, lanes, addresses)) {
    warp.fail(Fault::out_of_bounds, first_lane(local),
              "uses an atomic on a local variable. Atomics work only on global and shared memory.",
              cudaErrorInvalidAddressSpace);
  }
  if (access.piece_count == 0) return;
  const std::uint64_t before = digest_of_memory(access);
  for (const auto& [region, inside] : access) {
    for (const int lane : each(inside)) change(lane, region->data + access.offsets[lane]);
  }
  if (request.agent != agents::thread) return;
  observe_flags(access);
  publish_flags(access);
  note_poll(access, before);
  warp.block.grid.round.flag_changed |= digest_of_memory(access) != before;
}

}  // namespace cudasim
