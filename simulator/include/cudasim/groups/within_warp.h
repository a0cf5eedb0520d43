// Groups within one warp. Each is a mask, and its collectives are the warp primitives on that mask.
#pragma once

#include "block_and_grid.h"

namespace cudasim {

enum class Shuffle { from_lane, up, down, butterfly };

template <Shuffle kind>
CUDASIM_INTRINSIC void shuffle_word(unsigned lanes, unsigned& word, unsigned lane, int width) {
  if constexpr (kind == Shuffle::from_lane) word = __shfl_sync(lanes, word, lane, width);
  if constexpr (kind == Shuffle::up) word = __shfl_up_sync(lanes, word, lane, width);
  if constexpr (kind == Shuffle::down) word = __shfl_down_sync(lanes, word, lane, width);
  if constexpr (kind == Shuffle::butterfly) word = __shfl_xor_sync(lanes, word, lane, width);
}

// Unlike a plain shuffle, a group's moves whole structs. Numbers need no loop, and stay in
// registers.
template <Shuffle kind, class T>
CUDASIM_INTRINSIC T shuffled(unsigned lanes, T value, unsigned lane, int width) {
  static_assert(sizeof(T) <= 32, "a group shuffles at most 32 bytes");
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  if constexpr (sizeof(T) <= 8) {
    shuffle_word<kind>(lanes, words[0], lane, width);
    if constexpr (sizeof(T) > 4) shuffle_word<kind>(lanes, words[1], lane, width);
  } else {
    for (unsigned& word : words) shuffle_word<kind>(lanes, word, lane, width);
  }
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}

CUDASIM_INTRINSIC unsigned lane_of_rank(unsigned lanes, unsigned rank) {
  return __fns(lanes, 0, static_cast<int>(rank) + 1);
}

// What tiles and coalesced groups have in common. Threads are named by rank, not by lane.
class LaneGroup : public cooperative_groups::thread_group {
 public:
  // The group is part number `part` of the `parts` that its parent was split into.
  CUDASIM_INTRINSIC explicit LaneGroup(unsigned mask, unsigned part = 0, unsigned parts = 1)
      : thread_group(Extent::lanes, mask), part_(part), parts_(parts) {}

  CUDASIM_INTRINSIC void sync() const { __syncwarp(lanes()); }
  CUDASIM_INTRINSIC unsigned thread_rank() const { return rank_among(lanes()); }
  CUDASIM_INTRINSIC unsigned num_threads() const { return __builtin_popcount(lanes()); }
  CUDASIM_INTRINSIC unsigned size() const { return num_threads(); }
  CUDASIM_INTRINSIC unsigned meta_group_rank() const { return part_; }
  CUDASIM_INTRINSIC unsigned meta_group_size() const { return parts_; }

  CUDASIM_INTRINSIC int any(int predicate) const { return __any_sync(lanes(), predicate); }
  CUDASIM_INTRINSIC int all(int predicate) const { return __all_sync(lanes(), predicate); }
  CUDASIM_INTRINSIC unsigned ballot(int predicate) const {
    return by_rank(__ballot_sync(lanes(), predicate));
  }

  template <class T>
  CUDASIM_INTRINSIC unsigned match_any(T value) const {
    return by_rank(__match_any_sync(lanes(), value));
  }
  template <class T>
  CUDASIM_INTRINSIC unsigned match_all(T value, int& all_equal) const {
    return by_rank(__match_all_sync(lanes(), value, &all_equal));
  }

 private:
  // Turns a mask with a bit a lane into one with a bit a rank.
  CUDASIM_INTRINSIC unsigned by_rank(unsigned mask) const {
    const unsigned first = __builtin_ctz(lanes()), from_first = lanes() >> first;
    const bool has_gaps = from_first & (from_first + 1);
    if (!has_gaps) return mask >> first;
    unsigned ranks = 0;
    for (unsigned rest = lanes(), rank = 0; rest != 0; rest &= rest - 1, ++rank) {
      if (mask & rest & -rest) ranks |= 1u << rank;
    }
    return ranks;
  }

  unsigned part_, parts_;
};

// A tile of at most a warp.
template <unsigned Size>
class NarrowTile : public LaneGroup {
 public:
  CUDASIM_INTRINSIC NarrowTile(unsigned part, unsigned parts)
      : LaneGroup(~0u >> (32 - Size) << (own_lane() & (32 - Size)), part, parts) {}

  static CUDASIM_INTRINSIC unsigned thread_rank() { return own_lane() % Size; }
  static CUDASIM_HOST_DEVICE constexpr unsigned num_threads() { return Size; }
  static CUDASIM_HOST_DEVICE constexpr unsigned size() { return Size; }

  template <class T>
  CUDASIM_INTRINSIC T shfl(T value, int rank) const {
    return shuffled<Shuffle::from_lane>(lanes(), value, rank, Size);
  }
  template <class T>
  CUDASIM_INTRINSIC T shfl_up(T value, unsigned delta) const {
    return shuffled<Shuffle::up>(lanes(), value, delta, Size);
  }
  template <class T>
  CUDASIM_INTRINSIC T shfl_down(T value, unsigned delta) const {
    return shuffled<Shuffle::down>(lanes(), value, delta, Size);
  }
  template <class T>
  CUDASIM_INTRINSIC T shfl_xor(T value, unsigned flipped_bits) const {
    return shuffled<Shuffle::butterfly>(lanes(), value, flipped_bits, Size);
  }
};

}  // namespace cudasim

namespace cooperative_groups {

class coalesced_group : public cudasim::LaneGroup {
 public:
  CUDASIM_INTRINSIC explicit coalesced_group(unsigned mask, unsigned part = 0, unsigned parts = 1)
      : LaneGroup(mask, part, parts) {}

  template <class T>
  CUDASIM_INTRINSIC T shfl(T value, unsigned rank) const {
    const unsigned lane = cudasim::lane_of_rank(lanes(), rank % size());
    return cudasim::shuffled<cudasim::Shuffle::from_lane>(lanes(), value, lane, warpSize);
  }
  template <class T>
  CUDASIM_INTRINSIC T shfl_up(T value, unsigned delta) const {
    const unsigned rank = thread_rank();
    return shfl(value, delta <= rank ? rank - delta : rank);
  }
  template <class T>
  CUDASIM_INTRINSIC T shfl_down(T value, unsigned delta) const {
    const unsigned rank = thread_rank();
    return shfl(value, delta < size() - rank ? rank + delta : rank);
  }
};

CUDASIM_INTRINSIC coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

}  // namespace cooperative_groups
