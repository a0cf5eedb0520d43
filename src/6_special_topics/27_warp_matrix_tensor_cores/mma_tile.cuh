// A warp's part of the product, by the instructions beneath WMMA. PTX documents which lane holds
// which element, so we may lay out shared memory as we like and write the sums straight to c.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../common/tensor_instructions.cuh"
#include "block_tile.cuh"

using ladder::load_matrices;
using ladder::mma_16x8x16;

template <class Config>
struct MmaTile {
  using P = Plan<Config>;
  static constexpr size_t static_shared_bytes = 0;
  static constexpr int down = Config::warp_m / 16, across = Config::warp_n / 8;

  float sums[down][across][4] = {};

  __device__ void multiply(const uint4* a_tile, int top, const uint4* b_tile, int left) {
    const int lane = threadIdx.x % 32;
#pragma unroll
    for (int chunk = 0; chunk < Config::row_chunks; chunk += 2) {
      // One load brings two fragments of b: 8 rows' two chunks, then those of the next 8 rows.
      uint32_t b[across / 2][4];
#pragma unroll
      for (int j = 0; j < across / 2; ++j) {
        const int row = left + 16 * j + lane / 16 * 8 + lane % 8;
        load_matrices(b[j], b_tile + P::BLayout::place(row, chunk + lane / 8 % 2));
      }
#pragma unroll
      for (int i = 0; i < down; ++i) {
        // A fragment of a is the first chunk of 16 rows, then their second.
        uint32_t a[4];
        load_matrices(a, a_tile + P::ALayout::place(top + 16 * i + lane % 16, chunk + lane / 16));
#pragma unroll
        for (int j = 0; j < across; ++j) mma_16x8x16(sums[i][j], a, &b[j / 2][j % 2 * 2]);
      }
    }
  }

  // Of each 16 x 8 fragment, a lane holds two neighbours in one row, and the two 8 rows below.
  __device__ void store(const ladder::Matrix<half>& c, int top, int left) const {
    const int lane = threadIdx.x % 32;
#pragma unroll
    for (int i = 0; i < 2 * down; ++i) {
#pragma unroll
      for (int j = 0; j < across; ++j) {
        const int row = top + 8 * i + lane / 4, col = left + 8 * j + lane % 4 * 2;
        const float* pair = &sums[i / 2][j][i % 2 * 2];
        if (c.has(row, col))
          *reinterpret_cast<half2*>(c.at(row, col)) = __floats2half2_rn(pair[0], pair[1]);
      }
    }
  }
};

template <class Config>
ladder::Action prepare_mma(const ladder::Gpu& gpu, const ladder::HalfProduct& product) {
  return prepare_tiles<MmaTile<Config>, Config>(gpu, product);
}
