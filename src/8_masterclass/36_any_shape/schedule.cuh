// Stream-K's arithmetic: who multiplies which slices of which tile, and where partial sums wait.
#pragma once

#include <algorithm>
#include <cstddef>

#include "../../6_special_topics/28_async_copy_pipeline/tile_order.cuh"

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
    return {order, slices, whole > 0 ? wave : sharers, whole, sharers};
  }

  __host__ __device__ int shared_tiles() const { return order.count() - whole; }
  __host__ __device__ long long shared_slices() const { return 1LL * shared_tiles() * slices; }

  // Where a sharer's run starts, and the sharer whose run holds a slice. Each undoes the other.
  __host__ __device__ int start_of(int sharer) const { return sharer * shared_slices() / sharers; }
  __host__ __device__ int sharer_of(int slice) const {
    return ((slice + 1LL) * sharers - 1) / shared_slices();
  }

  // From one piece to the next, the tile or the sharer goes up. So their sum names a slot that no
  // other piece has, and a tile's pieces lie side by side.
  __host__ __device__ int slot_of(int tile, int sharer) const { return tile - whole + sharer; }
  size_t workspace_floats() const {
    return size_t(shared_tiles() + sharers) * order.height * order.width;
  }

  // A slot as a matrix, cut off where c is, so that nothing beyond c's edges is written or read.
  __device__ Matrix<float> sums_in(float* workspace, int slot, const Matrix<half>& c,
                                   Corner corner) const {
    return {workspace + size_t(slot) * order.height * order.width,
            min(order.height, c.rows - corner.row), min(order.width, c.cols - corner.col),
            order.width};
  }
};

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
