// Lesson 28's ring of cp.async copies, as a function: any run of slices of one square tile.
// What is left for this lesson's kernels is to say which block takes which.
#pragma once

#include <cstdint>

#include "../../6_special_topics/28_async_copy_pipeline/cp_async.cuh"
#include "../../6_special_topics/28_async_copy_pipeline/tiles.cuh"

// The sums of a block of four warps, each of which holds a quarter of the tile.
template <int side>
struct BlockProduct {
  static constexpr size_t shared_bytes = 3 * sizeof(Stage<side, side>);
  static constexpr int fragments = side / 32;  // of 16 x 16, along each side of a quarter

  const Corner quarter{int(threadIdx.x / 32 % 2 * side / 2), int(threadIdx.x / 64 * side / 2)};
  float sums[fragments][2 * fragments][4] = {};

  // Adds slices `first` up to `end` of the tile at `corner`.
  __device__ void add(const HalfProduct& product, Corner corner, int first, int end) {
    extern __shared__ __align__(128) uint4 shared_chunks[];
    auto* const stages = reinterpret_cast<Stage<side, side>*>(shared_chunks);
    const auto fetch = [&](int slice) {
      if (slice < end) {
        start_copying(stages[slice % 3].a, product.a, corner.row, slice);
        start_copying(stages[slice % 3].b, product.b, corner.col, slice);
      }
      commit_copies();  // even an empty group counts
    };
    fetch(first);
    fetch(first + 1);
    for (int slice = first; slice < end; ++slice) {
      wait_for_copies<1>();
      __syncthreads();
      fetch(slice + 2);
      multiply(stages[slice % 3]);
    }
    __syncthreads();  // the block may go on to another tile
  }

  // Writes the tile at `corner` of c, as halves, or of some partial sums, as floats.
  template <class Destination>
  __device__ void store(const Destination& to, Corner corner) const {
#pragma unroll
    for (int i = 0; i < fragments; ++i) {
#pragma unroll
      for (int j = 0; j < 2 * fragments; ++j) {
        const Corner at{corner.row + quarter.row + 16 * i, corner.col + quarter.col + 8 * j};
        store_fragment(to, at, sums[i][j]);
      }
    }
  }

 private:
  __device__ static void start_copying(Tile<side>& tile, const Matrix<const half>& matrix, int top,
                                       int slice) {
    const int chunk = threadIdx.x % 8, col = 64 * slice + 8 * chunk;
#pragma unroll
    for (int pass = 0; pass < side / 16; ++pass) {
      const int row = 16 * pass + threadIdx.x / 8;
      copy_async(tile.chunk(row, chunk), matrix.at(top + row, col), matrix.has(top + row, col));
    }
  }

  __device__ void multiply(Stage<side, side>& stage) {
    const int lane = threadIdx.x % 32;
#pragma unroll
    for (int chunk = 0; chunk < 8; chunk += 2) {
      uint32_t a[fragments][4], b[fragments][4];
#pragma unroll
      for (int i = 0; i < fragments; ++i) {
        load_matrices(a[i], stage.a.chunk(quarter.row + 16 * i + lane % 16, chunk + lane / 16));
        load_matrices(b[i], stage.b.chunk(quarter.col + 16 * i + lane / 16 * 8 + lane % 8,
                                          chunk + lane / 8 % 2));
      }
#pragma unroll
      for (int i = 0; i < fragments; ++i) {
#pragma unroll
        for (int j = 0; j < 2 * fragments; ++j) mma_16x8x16(sums[i][j], a[i], &b[j / 2][j % 2 * 2]);
      }
    }
  }
};
