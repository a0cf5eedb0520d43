// Part 1, steps 1 to 4: each fetches a value once and uses it more often than the step before.
#pragma once

#include "../../common/lesson.cuh"
#include "matrix.cuh"

__device__ inline void compute_element(Matrix a, Matrix b, Matrix c, int row, int col) {
  if (!c.contains(row, col)) return;
  float sum = 0;
  for (int i = 0; i < a.cols; ++i) sum += a.at(row, i) * b.at(i, col);
  c.at(row, col) = sum;
}

// Step 1: a warp goes down a column of C, so each of its loads from A touches 32 sectors.
__global__ void multiply_naive(Matrix a, Matrix b, Matrix c) {
  const Position tile = tile_of_block(c, 32, 32);
  compute_element(a, b, c, tile.row + threadIdx.x % 32, tile.col + threadIdx.x / 32);
}

// Step 2: a warp goes along a row. Its lanes share one value of A and read neighbours in B.
__global__ void multiply_coalesced(Matrix a, Matrix b, Matrix c) {
  const Position tile = tile_of_block(c, 32, 32);
  compute_element(a, b, c, tile.row + threadIdx.x / 32, tile.col + threadIdx.x % 32);
}

// Step 3: the block walks along K a slice at a time. Each value comes from global memory once and
// is used by 32 threads, but a multiply-add still costs two loads from shared memory.
__global__ void multiply_shared_tiles(Matrix a, Matrix b, Matrix c) {
  __shared__ float a_slice[32][32];
  __shared__ float b_slice[32][32];
  const Position tile = tile_of_block(c, 32, 32);
  const int y = threadIdx.x / 32, x = threadIdx.x % 32;

  float sum = 0;
  for (int start = 0; start < a.cols; start += 32) {
    a_slice[y][x] = a.load(tile.row + y, start + x);
    b_slice[y][x] = b.load(start + y, tile.col + x);
    __syncthreads();  // the slices are complete
    for (int i = 0; i < 32; ++i) sum += a_slice[y][i] * b_slice[i][x];
    __syncthreads();  // nobody still reads them
  }
  c.store(tile.row + y, tile.col + x, sum);
}

// Every value of a column of A times every value of a row of B. Loops with constant bounds are
// unrolled, and an array indexed only by constants lives in registers.
template <int rows, int cols>
__device__ void add_outer_product(float (&sums)[rows][cols], const float (&a_column)[rows],
                                  const float (&b_row)[cols]) {
#pragma unroll
  for (int col = 0; col < cols; ++col) {
#pragma unroll
    for (int i = 0; i < rows; ++i) {
      // Down and up again, so that each multiply-add shares an operand with the one before it.
      const int row = col % 2 == 0 ? i : rows - 1 - i;
      sums[row][col] += a_column[row] * b_row[col];
    }
  }
}

// Step 4: 16 x 16 threads keep 8 x 8 sums each in registers, so 16 loads feed 64 multiply-adds. A
// thread's elements lie 16 apart, which keeps neighbouring lanes on neighbouring words.
__global__ void __launch_bounds__(256) multiply_register_tiles(Matrix a, Matrix b, Matrix c) {
  __shared__ float a_slice[128][8];
  __shared__ float b_slice[8][128];
  const Position tile = tile_of_block(c, 128, 128);
  const int y = threadIdx.x / 16, x = threadIdx.x % 16;

  float sums[8][8] = {};
  for (int start = 0; start < a.cols; start += 8) {
    for (int i = threadIdx.x; i < 128 * 8; i += 256) {
      a_slice[i / 8][i % 8] = a.load(tile.row + i / 8, start + i % 8);
    }
    for (int i = threadIdx.x; i < 8 * 128; i += 256) {
      b_slice[i / 128][i % 128] = b.load(start + i / 128, tile.col + i % 128);
    }
    __syncthreads();
    for (int i = 0; i < 8; ++i) {
      float a_column[8], b_row[8];
      for (int row = 0; row < 8; ++row) a_column[row] = a_slice[y + 16 * row][i];
      for (int col = 0; col < 8; ++col) b_row[col] = b_slice[i][x + 16 * col];
      add_outer_product(sums, a_column, b_row);
    }
    __syncthreads();
  }

#pragma unroll
  for (int row = 0; row < 8; ++row) {
#pragma unroll
    for (int col = 0; col < 8; ++col) {
      c.store(tile.row + y + 16 * row, tile.col + x + 16 * col, sums[row][col]);
    }
  }
}

inline void tile_steps(ladder::Experiment& product, Matrix a, Matrix b, Matrix c) {
  const int small_tiles = count_tiles(c, 32, 32), large_tiles = count_tiles(c, 128, 128);
  product.step("naive", [&] { multiply_naive<<<small_tiles, 1024>>>(a, b, c); });
  product.step("coalesced", [&] { multiply_coalesced<<<small_tiles, 1024>>>(a, b, c); });
  product.step("shared tiles", [&] { multiply_shared_tiles<<<small_tiles, 1024>>>(a, b, c); });
  product.step("register tiles", [&] { multiply_register_tiles<<<large_tiles, 256>>>(a, b, c); });
}
