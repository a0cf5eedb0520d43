// Step 6's sizes as template parameters, so that they can be tuned.
#pragma once

#include "loads.cuh"
#include "matrix.cuh"

// A block's tile of C and the depth of its slices; a warp's piece of that tile; how many lanes lie
// down that piece; and how many slices are kept. Step 6 is Tiling<128, 128, 8, 32, 64, 4, 2>.
template <int block_rows, int block_cols, int slice_depth, int piece_rows, int piece_cols,
          int lanes_down, int buffers>
struct Tiling {
  static constexpr int rows = block_rows, cols = block_cols, depth = slice_depth, stages = buffers;
  static constexpr int warp_rows = piece_rows, warp_cols = piece_cols;
  static constexpr int lanes_across = 32 / lanes_down, warps_across = cols / warp_cols;
  static constexpr int thread_rows = warp_rows / lanes_down, thread_cols = warp_cols / lanes_across;
  static constexpr int down = 4 * lanes_down, across = 4 * lanes_across;  // from square to square
  static constexpr int threads = 32 * (rows / warp_rows) * warps_across;

  // Where in the tile this warp's piece lies, and this thread's first square.
  __device__ static Position piece() {
    const int warp = threadIdx.x / 32;
    return {warp / warps_across * warp_rows, warp % warps_across * warp_cols};
  }
  __device__ static Position first_square() {
    const int lane = threadIdx.x % 32;
    return {piece().row + lane / lanes_across * 4, piece().col + lane % lanes_across * 4};
  }
};

// One slice of A, transposed, and one of B. Spare words spread a warp's stores over the banks.
template <class T>
struct alignas(16) Slices {
  float a[T::depth][T::rows + 4];
  float b[T::depth][T::cols + T::cols / 4 % 32];
};

// A column of A and a row of B, on their way from shared memory to the multiply-adds.
template <class T>
struct Operands {
  __device__ void read(const Slices<T>& slices, int i, Position square) {
#pragma unroll
    for (int quad = 0; quad < T::thread_rows / 4; ++quad) {
      read_quad(&a_column[4 * quad], &slices.a[i][square.row + quad * T::down]);
    }
#pragma unroll
    for (int quad = 0; quad < T::thread_cols / 4; ++quad) {
      read_quad(&b_row[4 * quad], &slices.b[i][square.col + quad * T::across]);
    }
  }

  float a_column[T::thread_rows], b_row[T::thread_cols];
};
