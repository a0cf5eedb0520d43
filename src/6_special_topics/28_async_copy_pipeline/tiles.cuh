// What all of this lesson's kernels share: tiles in shared memory, and the way from sums to c.
#pragma once

#include "../27_warp_matrix_tensor_cores/matrix.cuh"

// The kernels walk along k in slices of 64, and a slice is four slivers: one instruction's 16.

__host__ __device__ inline int tiles_in(int length, int tile) { return (length + tile - 1) / tile; }

// `rows` x 64 halves, with lesson 27's swizzle. Hopper has the same one built into its hardware.
template <int rows>
struct Tile {
  uint4 chunks[rows][8];  // a chunk is 8 halves, and a row's 128 bytes cover every bank once

  __device__ uint4* chunk(int row, int index) { return &chunks[row][index ^ (row & 7)]; }
};

// What a block with a tile of m x n needs for one slice.
template <int m, int n>
struct Stage {
  Tile<m> a;
  Tile<n> b;
};

struct Corner {
  int row, col;
};

__device__ inline void store_pair(half* to, const float* pair) {
  *reinterpret_cast<half2*>(to) = __floats2half2_rn(pair[0], pair[1]);
}
__device__ inline void store_pair(float* to, const float* pair) {
  *reinterpret_cast<float2*>(to) = {pair[0], pair[1]};
}

// Writes a warp's 16 x 8 sums. A lane holds two neighbours in one row, and the two 8 rows below.
template <class T>
__device__ void store_fragment(const Matrix<T>& c, Corner corner, const float* sums) {
  const int lane = threadIdx.x % 32;
  const int row = corner.row + lane / 4, col = corner.col + lane % 4 * 2;
  if (c.has(row, col)) store_pair(c.at(row, col), &sums[0]);
  if (c.has(row + 8, col)) store_pair(c.at(row + 8, col), &sums[2]);
}
