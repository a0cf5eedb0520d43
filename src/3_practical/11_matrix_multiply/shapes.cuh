// Part 4, steps 9 and 10: a small C has too few large tiles to keep the GPU busy, however long K
// is. Here are two ways to find more blocks. chosen.cuh decides between them.
#pragma once

#include <algorithm>
#include <cstddef>

#include "../../common/lesson.cuh"
#include "loads.cuh"
#include "matrix.cuh"

// Step 9: step 5 with a 64 x 64 tile, which makes four times the blocks. The price is less reuse: a
// thread has 4 x 4 sums, so two loads from shared memory feed only 16 multiply-adds.
__global__ void __launch_bounds__(256) multiply_small_tiles(Matrix a, Matrix b, Matrix c) {
  __shared__ __align__(16) float a_slice[16][64 + 4];
  __shared__ __align__(16) float b_slice[16][64];
  const Position tile = tile_of_block(c, 64, 64);
  const int thread = threadIdx.x, y = thread / 16 * 4, x = thread % 16 * 4;
  const Position in_a{thread / 2 % 64, thread % 2 * 4 + thread / 128 * 8};  // two lanes to a row
  const Position in_b{thread / 16, thread % 16 * 4};

  float sums[4][4] = {};
  for (int start = 0; start < a.cols; start += 16) {
    const float4 from_a = a.load_quad(tile.row + in_a.row, start + in_a.col);
    const float4 from_b = b.load_quad(start + in_b.row, tile.col + in_b.col);
    a_slice[in_a.col + 0][in_a.row] = from_a.x;
    a_slice[in_a.col + 1][in_a.row] = from_a.y;
    a_slice[in_a.col + 2][in_a.row] = from_a.z;
    a_slice[in_a.col + 3][in_a.row] = from_a.w;
    *reinterpret_cast<float4*>(&b_slice[in_b.row][in_b.col]) = from_b;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      float a_column[4], b_row[4];
      read_quad(a_column, &a_slice[i][y]);
      read_quad(b_row, &b_slice[i][x]);
      add_outer_product(sums, a_column, b_row);
    }
    __syncthreads();
  }
  store_squares(c, {tile.row + y, tile.col + x}, /*down=*/0, /*across=*/0, sums);
}

// Step 10, split-K: step 9 over one stretch of K, a multiple of 16 long, which blockIdx.y picks.
// `partial` is the first of gridDim.y matrices like C, one for the sums of each stretch.
__global__ void __launch_bounds__(256)
    multiply_split_k(Matrix a, Matrix b, Matrix partial, int stretch) {
  __shared__ __align__(16) float a_slice[16][64 + 4];
  __shared__ __align__(16) float b_slice[16][64];
  const Position tile = tile_of_block(partial, 64, 64);
  const int thread = threadIdx.x, y = thread / 16 * 4, x = thread % 16 * 4;
  const Position in_a{thread / 2 % 64, thread % 2 * 4 + thread / 128 * 8};  // two lanes to a row
  const Position in_b{thread / 16, thread % 16 * 4};
  const int first = blockIdx.y * stretch, end = first + min(stretch, a.cols - first);
  partial.data += size_t{blockIdx.y} * partial.rows * partial.cols;

  float sums[4][4] = {};
  for (int start = first; start < end; start += 16) {
    const float4 from_a = a.load_quad(tile.row + in_a.row, start + in_a.col);
    const float4 from_b = b.load_quad(start + in_b.row, tile.col + in_b.col);
    a_slice[in_a.col + 0][in_a.row] = from_a.x;
    a_slice[in_a.col + 1][in_a.row] = from_a.y;
    a_slice[in_a.col + 2][in_a.row] = from_a.z;
    a_slice[in_a.col + 3][in_a.row] = from_a.w;
    *reinterpret_cast<float4*>(&b_slice[in_b.row][in_b.col]) = from_b;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      float a_column[4], b_row[4];
      read_quad(a_column, &a_slice[i][y]);
      read_quad(b_row, &b_slice[i][x]);
      add_outer_product(sums, a_column, b_row);
    }
    __syncthreads();
  }
  store_squares(partial, {tile.row + y, tile.col + x}, /*down=*/0, /*across=*/0, sums);
}

// Split-K's second pass. It always adds in the same order, so the result is the same on every run.
__global__ void add_partials(const float* partials, int splits, int elements, float* c) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= elements) return;
  float sum = 0;
  for (int split = 0; split < splits; ++split) sum += partials[split * elements + i];
  c[i] = sum;
}

inline void few_tiles_steps(const ladder::Gpu& gpu, ladder::Experiment& product, Matrix a, Matrix b,
                            Matrix c) {
  const int large_tiles = count_tiles(c, 128, 128), tiles = count_tiles(c, 64, 64);
  product.step("128 x 128 tiles", [&] { multiply_vectorised<<<large_tiles, 256>>>(a, b, c); });
  product.step("64 x 64 tiles", [&] { multiply_small_tiles<<<tiles, 256>>>(a, b, c); });

  // As many splits as fill one wave, each a whole number of slices.
  int resident = 0;
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, multiply_split_k, 256, 0));
  const int wanted = std::max(resident * gpu.multiprocessors() / tiles, 1);
  const int stretch = 16 * ladder::ceil_div(a.cols, 16 * wanted);
  const int splits = ladder::ceil_div(a.cols, stretch), elements = c.rows * c.cols;
  ladder::DeviceBuffer<float> partials(size_t{1} * splits * elements);
  product.step("64 x 64 tiles, split-K", [&] {
    multiply_split_k<<<dim3(tiles, splits), 256>>>(a, b, {partials.data(), c.rows, c.cols},
                                                   stretch);
    add_partials<<<ladder::ceil_div(elements, 256), 256>>>(partials.data(), splits, elements,
                                                           c.data);
  });
}
