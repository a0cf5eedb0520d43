// Part 3: the same product by the instructions beneath WMMA. PTX documents which lane holds which
// element, so we may lay out shared memory as we like and write the sums straight to c.
#pragma once

#include <cuda_fp16.h>

#include <cstdint>

#include "../../common/lesson.cuh"
#include "chunks.cuh"
#include "instructions.cuh"
#include "problem.cuh"
#include "tuned.cuh"

// Writes a warp's 64 x 64 sums. Of each 16 x 8 fragment, a lane holds two neighbours in one row,
// and the two 8 rows below.
__device__ inline void store_sums(const Matrix<half>& c, int top, int left,
                                  const float (&sums)[4][8][4]) {
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      const int row = top + 16 * i + lane / 4, col = left + 8 * j + lane % 4 * 2;
      const half2 upper = __floats2half2_rn(sums[i][j][0], sums[i][j][1]);
      const half2 lower = __floats2half2_rn(sums[i][j][2], sums[i][j][3]);
      if (c.has(row, col)) *reinterpret_cast<half2*>(c.at(row, col)) = upper;
      if (c.has(row + 8, col)) *reinterpret_cast<half2*>(c.at(row + 8, col)) = lower;
    }
  }
}

// Step 1: four warps, each with 64 x 64 of a 128 x 128 tile, as with WMMA.
__global__ void __launch_bounds__(128) multiply_plain_rows(HalfProduct product) {
#if LADDER_TENSOR_CORES
  __shared__ uint4 a_tile[128][8], b_tile[128][8];  // a row is 8 chunks: 64 of k
  const int top = blockIdx.y * 128, left = blockIdx.x * 128;
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int warp_top = warp / 2 * 64, warp_left = warp % 2 * 64;
  float sums[4][8][4] = {};  // 4 x 8 fragments of 16 x 8

  for (int k = 0; k < product.a.cols; k += 64) {
#pragma unroll
    for (int pass = 0; pass < 8; ++pass) {
      const int row = 16 * pass + threadIdx.x / 8, chunk = threadIdx.x % 8;
      a_tile[row][chunk] = read_chunk(product.a, top + row, k + 8 * chunk);
      b_tile[row][chunk] = read_chunk(product.b, left + row, k + 8 * chunk);
    }
    __syncthreads();

#pragma unroll
    for (int chunk = 0; chunk < 8; chunk += 2) {
      uint32_t a[4][4], b[4][4];  // each b[i] is two fragments, of 8 rows each
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const int a_row = warp_top + 16 * i + lane % 16;
        const int b_row = warp_left + 16 * i + lane / 16 * 8 + lane % 8;
        load_matrices(a[i], &a_tile[a_row][chunk + lane / 16]);
        load_matrices(b[i], &b_tile[b_row][chunk + lane / 8 % 2]);
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) {
#pragma unroll
        for (int j = 0; j < 8; ++j) mma_16x8x16(sums[i][j], a[i], &b[j / 2][j % 2 * 2]);
      }
    }
    __syncthreads();  // the next slice overwrites the tiles
  }
  store_sums(product.c, top + warp_top, left + warp_left, sums);
#endif
}

void launch_plain_rows(const HalfProduct& product) {
  const dim3 blocks(ladder::ceil_div(product.c.cols, 128), ladder::ceil_div(product.c.rows, 128));
  multiply_plain_rows<<<blocks, 128>>>(product);
}

// Lesson 05's XOR, on chunks: where in its 128 bytes a row keeps this one.
__device__ inline int swizzle(int row, int chunk) { return chunk ^ (row & 7); }

// Step 2: every write and every read of a tile goes through swizzle(). Nothing else changes.
__global__ void __launch_bounds__(128) multiply_swizzled(HalfProduct product) {
#if LADDER_TENSOR_CORES
  __shared__ uint4 a_tile[128][8], b_tile[128][8];  // a row is 8 chunks: 64 of k
  const int top = blockIdx.y * 128, left = blockIdx.x * 128;
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int warp_top = warp / 2 * 64, warp_left = warp % 2 * 64;
  float sums[4][8][4] = {};  // 4 x 8 fragments of 16 x 8

  for (int k = 0; k < product.a.cols; k += 64) {
#pragma unroll
    for (int pass = 0; pass < 8; ++pass) {
      const int row = 16 * pass + threadIdx.x / 8, chunk = threadIdx.x % 8;
      a_tile[row][swizzle(row, chunk)] = read_chunk(product.a, top + row, k + 8 * chunk);
      b_tile[row][swizzle(row, chunk)] = read_chunk(product.b, left + row, k + 8 * chunk);
    }
    __syncthreads();

#pragma unroll
    for (int chunk = 0; chunk < 8; chunk += 2) {
      uint32_t a[4][4], b[4][4];  // each b[i] is two fragments, of 8 rows each
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const int a_row = warp_top + 16 * i + lane % 16;
        const int b_row = warp_left + 16 * i + lane / 16 * 8 + lane % 8;
        load_matrices(a[i], &a_tile[a_row][swizzle(a_row, chunk + lane / 16)]);
        load_matrices(b[i], &b_tile[b_row][swizzle(b_row, chunk + lane / 8 % 2)]);
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) {
#pragma unroll
        for (int j = 0; j < 8; ++j) mma_16x8x16(sums[i][j], a[i], &b[j / 2][j % 2 * 2]);
      }
    }
    __syncthreads();  // the next slice overwrites the tiles
  }
  store_sums(product.c, top + warp_top, left + warp_left, sums);
#endif
}

void launch_swizzled(const HalfProduct& product) {
  const dim3 blocks(ladder::ceil_div(product.c.cols, 128), ladder::ceil_div(product.c.rows, 128));
  multiply_swizzled<<<blocks, 128>>>(product);
}

// ---- Step 3: step 2's tiles and warps, as pieces for tuned.cuh ----------------------------------

template <int rows, int row_chunks>
struct SwizzledTile {
  static_assert(row_chunks == 8, "swizzle() is for rows of 128 bytes");
  uint4 chunks[rows][row_chunks];
  __device__ uint4* chunk(int row, int index) { return &chunks[row][swizzle(row, index)]; }
};

struct MmaWarp {
  float sums[4][8][4] = {};

  // Adds the products of the 16 of k that start at `chunk`.
  template <class ATile, class BTile>
  __device__ void multiply(ATile& a_tile, int top, BTile& b_tile, int left, int chunk) {
    const int lane = threadIdx.x % 32;
    uint32_t b[4][4];
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      const int row = left + 16 * j + lane / 16 * 8 + lane % 8;
      load_matrices(b[j], b_tile.chunk(row, chunk + lane / 8 % 2));
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      uint32_t a[4];
      load_matrices(a, a_tile.chunk(top + 16 * i + lane % 16, chunk + lane / 16));
#pragma unroll
      for (int j = 0; j < 8; ++j) mma_16x8x16(sums[i][j], a, &b[j / 2][j % 2 * 2]);
    }
  }

  __device__ void store(const Matrix<half>& c, int top, int left, void* /*scratch*/) const {
    store_sums(c, top, left, sums);
  }
};

using WideSwizzled = Tuning<MmaWarp, SwizzledTile, 256, 8, 2>;

// ---- The experiment -----------------------------------------------------------------------------

void compare_mma(ladder::Lesson& lesson, const ladder::Shape& shape) {
  ProductProblem<half, half> problem(shape);
  const HalfProduct product = problem.product();
  auto experiment = problem.experiment(lesson, "hgemm_ldmatrix");
  experiment.step("mma.sync, plain rows", [&] { launch_plain_rows(product); });
  experiment.step("+ swizzle", [&] { launch_swizzled(product); });
  experiment.step("+ 128 x 256 tiles", [&] { launch_tuned<WideSwizzled>(lesson.gpu(), product); });
}
