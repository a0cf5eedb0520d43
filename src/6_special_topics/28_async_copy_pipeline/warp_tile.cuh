// Lesson 27's ldmatrix and mma.sync, with loading and multiplying apart so that they can overlap.
#pragma once

#include <cstdint>

#include "../27_warp_matrix_tensor_cores/instructions.cuh"
#include "tiles.cuh"

// One warp's 64 x 64 part of its block's tile. The block's warps lie two down, and the rest across.
struct WarpTile {
  // The operands for one sliver.
  struct Fragments {
    uint32_t a[4][4], b[4][4];
  };

  const int top = threadIdx.x / 32 % 2 * 64, left = threadIdx.x / 32 / 2 * 64;
  float sums[4][8][4] = {};

  template <int n>
  __device__ Fragments load(Stage<128, n>& stage, int sliver) const {
    const int lane = threadIdx.x % 32;
    const uint4* a = stage.a.chunk(top + lane % 16, 2 * sliver + lane / 16);
    const uint4* b = stage.b.chunk(left + lane / 16 * 8 + lane % 8, 2 * sliver + lane / 8 % 2);
    Fragments fragments;
#pragma unroll
    for (int i = 0; i < 4; ++i) {  // 16 rows of 8 chunks further on, the swizzle is the same
      load_matrices(fragments.a[i], a + i * 16 * 8);
      load_matrices(fragments.b[i], b + i * 16 * 8);
    }
    return fragments;
  }

  __device__ void multiply(const Fragments& fragments) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
#pragma unroll
      for (int j = 0; j < 8; ++j) {
        mma_16x8x16(sums[i][j], fragments.a[i], &fragments.b[j / 2][j % 2 * 2]);
      }
    }
  }

  template <int n>
  __device__ void multiply(Stage<128, n>& stage) {
#pragma unroll
    for (int sliver = 0; sliver < 4; ++sliver) multiply(load(stage, sliver));
  }

  __device__ void store(const Matrix<half>& c, int block_top, int block_left) const {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
#pragma unroll
      for (int j = 0; j < 8; ++j) {
        store_fragment(c, {block_top + top + 16 * i, block_left + left + 8 * j}, sums[i][j]);
      }
    }
  }
};
