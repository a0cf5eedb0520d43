// Stream-K's arithmetic: who multiplies which slices of which tile, and where partial sums wait.
#pragma once

#include <algorithm>
#include <cstddef>

#include "../../6_special_topics/28_async_copy_pipeline/tile_order.cuh"
#include "../../common/status.hpp"

// Persistent blocks take the first `whole` tiles in turn. The slices of the other tiles, those of
// the last wave, are laid end to end, and the first `sharers` blocks get an equal run each.
struct Schedule {
  TileOrder order;
  int slices;  // of one tile
  int blocks, whole, sharers;

  // Every tile whole, as in lesson 28.
  static Schedule data_parallel(TileOrder order, int slices, int wave) {
    return {order, slices, order.persistent_blocks(wave), order.count(), 0};
  }

  // Up to `sharers` blocks share the last wave: no fewer than it has tiles, or more than slices.
  static Schedule stream_k(TileOrder order, int slices, int wave, int sharers) {
    const int left = order.count() % wave, whole = order.count() - left;
    sharers = std::clamp(sharers, left, left * slices);
    ladder::require(1.0 * sharers * left * slices < 0x1p32, "k is too long for stream-K");
    return {order, slices, whole > 0 ? wave : sharers, whole, sharers};
  }

  __host__ __device__ int shared_tiles() const { return order.count() - whole; }
  __host__ __device__ unsigned shared_slices() const { return shared_tiles() * slices; }

  // Where a sharer's run starts, and the sharer whose run holds a slice. Each undoes the other.
  __host__ __device__ int start_of(int sharer) const { return sharer * shared_slices() / sharers; }
  __host__ __device__ int sharer_of(unsigned slice) const {
    return ((slice + 1) * sharers - 1) / shared_slices();
  }

  // From one piece to the next, the tile or the sharer goes up. So their sum names a slot that no
  // other piece has, and a tile's pieces lie side by side.
  __host__ __device__ int slot_of(int tile, int sharer) const { return tile - whole + sharer; }
  __host__ __device__ int slot_quads() const { return order.height * order.width / 4; }
  size_t workspace_quads() const { return size_t(shared_tiles() + sharers) * slot_quads(); }
};

// One piece's partial sums. They stay in mma.sync's fragments, where a lane has four, so a warp
// writes and reads 512 bytes in a row.
struct Slot {
  float4* quads;
  int width;
  Corner end;  // of c, from the tile's corner. Fragments beyond it are left out.

  __device__ Slot(float4* workspace, const Schedule& schedule, int slot, const Matrix<half>& c,
                  Corner corner)
      : quads(workspace + slot * schedule.slot_quads()),
        width(schedule.order.width),
        end{c.rows - corner.row, c.cols - corner.col} {}

  __device__ bool has(Corner at) const { return at.row < end.row && at.col < end.col; }
  __device__ float4* own_quad(Corner at) const {
    return quads + (at.row / 16 * (width / 8) + at.col / 8) * 32 + threadIdx.x % 32;
  }
};

__device__ inline void store_fragment(const Slot& slot, Corner at, const float* sums) {
  if (slot.has(at)) *slot.own_quad(at) = {sums[0], sums[1], sums[2], sums[3]};
}

// Slices `first` up to `end` of one tile.
struct Piece {
  int tile, first, end;
};

// One block's pieces: its whole tiles, and then its run, which may cross from a tile to the next.
class Pieces {
 public:
  __host__ __device__ Pieces(const Schedule& schedule, int block) : tile_(block) {
    if (block < schedule.sharers)
      at_ = schedule.start_of(block), end_ = schedule.start_of(block + 1);
  }

  __host__ __device__ bool next(const Schedule& schedule, Piece& piece) {
    if (tile_ < schedule.whole) {
      piece = {tile_, 0, schedule.slices};
      tile_ += schedule.blocks;
      return true;
    }
    if (at_ == end_) return false;
    const int first = at_ % schedule.slices, room = schedule.slices - first;
    const int count = end_ - at_ < room ? end_ - at_ : room;
    piece = {schedule.whole + at_ / schedule.slices, first, first + count};
    at_ += count;
    return true;
  }

 private:
  int tile_, at_ = 0, end_ = 0;
};
