// Tiles, and the ways of splitting a group into smaller ones.
#pragma once

#include <type_traits>

#include "wide_tile.h"
#include "within_warp.h"

namespace cudasim {

CUDASIM_HOST_DEVICE constexpr bool is_power_of_two(unsigned size) {
  return size != 0 && (size & (size - 1)) == 0;
}

// The caller's share when `lanes` are dealt out in runs of `size`.
CUDASIM_INTRINSIC unsigned tile_of(unsigned lanes, unsigned size) {
  const unsigned first_rank = rank_among(lanes) / size * size;
  const unsigned first = lane_of_rank(lanes, first_rank),
                 end = lane_of_rank(lanes, first_rank + size);
  return lanes >> first << first & (end < 32 ? (1u << end) - 1 : ~0u);
}

// Making a tile takes no instruction of its own, so this call is what cudasim::observe can count.
__device__ inline __attribute__((noinline, nodebug)) void note_tiled_partition() {}

template <unsigned Size>
using Tile = std::conditional_t<(Size > 32), WideTile<Size>, NarrowTile<Size>>;

}  // namespace cudasim

namespace cooperative_groups {

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public cudasim::Tile<Size> {
  static_assert(cudasim::is_power_of_two(Size) && Size <= 512,
                "a tile's size must be a power of two, and at most 512");

 public:
  CUDASIM_INTRINSIC thread_block_tile(unsigned part, unsigned parts)
      : cudasim::Tile<Size>(part, parts) {}
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  CUDASIM_INTRINSIC thread_block_tile(unsigned part, unsigned parts)
      : thread_block_tile<Size, void>(part, parts) {}
};

CUDASIM_INTRINSIC thread_block_tile<1> this_thread() { return {0, 1}; }

template <unsigned Size, class Parent>
CUDASIM_INTRINSIC thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  static_assert(!std::is_same_v<Parent, coalesced_group> && !std::is_same_v<Parent, grid_group> &&
                    !std::is_same_v<Parent, thread_group>,
                "only a block or a tile splits into tiles of a static size");
  cudasim::note_tiled_partition();
  if constexpr (Size > 32) cudasim::WideTile<Size>::prepare(parent);
  return {parent.thread_rank() / Size, (parent.num_threads() + Size - 1) / Size};
}

CUDASIM_INTRINSIC coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  if (!cudasim::is_power_of_two(size) || size > 32) __trap();
  cudasim::note_tiled_partition();
  return coalesced_group(cudasim::tile_of(parent.lanes(), size), parent.thread_rank() / size,
                         (parent.size() + size - 1) / size);
}

CUDASIM_INTRINSIC thread_group tiled_partition(const thread_group& parent, unsigned size) {
  // A block's last warp may be short.
  const unsigned from_warp_on = cudasim::threads_in_block() - cudasim::rank_in_block() / 32 * 32;
  const unsigned existing = from_warp_on < 32 ? (1u << from_warp_on) - 1 : ~0u;
  return tiled_partition(coalesced_group(parent.lanes() & existing), size);
}

template <class Label>
CUDASIM_INTRINSIC coalesced_group labeled_partition(const cudasim::LaneGroup& parent, Label label) {
  const unsigned alike = __match_any_sync(parent.lanes(), (unsigned long long)label);
  // Parts are numbered in the order of their first lanes.
  const unsigned leaders = __ballot_sync(parent.lanes(), cudasim::rank_among(alike) == 0);
  return coalesced_group(alike, __builtin_popcount(leaders & ((alike & -alike) - 1)),
                         __builtin_popcount(leaders));
}

CUDASIM_INTRINSIC coalesced_group binary_partition(const cudasim::LaneGroup& parent,
                                                   bool predicate) {
  const unsigned chosen = __ballot_sync(parent.lanes(), predicate);
  if (chosen == 0 || chosen == parent.lanes()) return coalesced_group(parent.lanes());
  return coalesced_group(predicate ? chosen : parent.lanes() & ~chosen, predicate, 2);
}

}  // namespace cooperative_groups
