// Two kernels whose speed memory sets: for a C of very few rows or columns, and for the partial
// sums of split-K. Both share out a long sum among teams of lanes, and end as lesson 10 does.
#pragma once

#include <cstddef>

#include "matrix.cuh"
#include "tiles.cuh"

// Adds up the teams, of `across` lanes each, within every `span` lanes. The first team gets the
// sum.
__device__ inline float add_teams(float sum, int across, int span) {
  for (int distance = span / 2; distance >= across; distance /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  }
  return sum;
}

// A thin product uses each value of its large matrix only a few times, so there are no slices. A
// team of `across` lanes lies along a row of B, and sums over its own values of k. `teams` of them
// make a group, which has `rows` rows of the tile. With `across` 1, lanes lie along a row of A.
template <int rows, int thread_cols, int across, int teams, int groups>
__global__ void __launch_bounds__(across * teams * groups)
    multiply_thin(Matrix a, Matrix b, Matrix c, int stretch) {
  constexpr int cols = thread_cols * across, group_threads = across * teams;
  constexpr int span = group_threads < 32 ? group_threads : 32, spans = group_threads / span;
  __shared__ float span_sums[spans][groups * rows][cols];
  const Position tile = tile_of_block(c, groups * rows, cols);
  const int thread = threadIdx.x % group_threads, team = thread / across;
  const int y = threadIdx.x / group_threads * rows, x = thread % across;
  const int first = blockIdx.y * stretch, end = first + min(stretch, a.cols - first);

  float sums[rows][thread_cols] = {};
  for (int start = first + team; start < end; start += 4 * teams) {
    float a_columns[4][rows], b_rows[4][thread_cols];  // all are asked for before any is used
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int k = start + i * teams;
#pragma unroll
      for (int row = 0; row < rows; ++row) a_columns[i][row] = a.load(tile.row + y + row, k);
#pragma unroll
      for (int col = 0; col < thread_cols; ++col) {
        b_rows[i][col] = b.load(k, tile.col + x + col * across);
      }
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) add_outer_product(sums, a_columns[i], b_rows[i]);
  }

#pragma unroll
  for (int row = 0; row < rows; ++row) {
#pragma unroll
    for (int col = 0; col < thread_cols; ++col) {
      const float sum = add_teams(sums[row][col], across, span);
      if (thread % span < across) span_sums[thread / span][y + row][x + col * across] = sum;
    }
  }
  __syncthreads();
  c.data += size_t{blockIdx.y} * c.rows * c.cols;
  for (int i = threadIdx.x; i < groups * rows * cols; i += groups * group_threads) {
    float sum = 0;
    for (const auto& part : span_sums) sum += part[i / cols][i % cols];
    c.store(tile.row + i / cols, tile.col + i % cols, sum);
  }
}

// add_partials with more loads on their way at once. It sees C as one long row, and `partials` as
// such a row for each split. A team takes `across` quads of every so many rows.
__global__ void add_partials_in_teams(Matrix partials, Matrix c, int across) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x, lane = thread % 32;
  const int teams = 32 / across, col = 4 * (thread / 32 * across + lane % across);
  float sums[4] = {};
  for (int first = lane / across; first < partials.rows; first += 4 * teams) {
    float4 quads[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) quads[i] = partials.load_quad(first + i * teams, col);
#pragma unroll
    for (const float4& quad : quads) {
      sums[0] += quad.x, sums[1] += quad.y, sums[2] += quad.z, sums[3] += quad.w;
    }
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const float sum = add_teams(sums[i], across, 32);
    if (lane < across) c.store(0, col + i, sum);
  }
}

inline void launch_add_partials(float* partials, int splits, Matrix c) {
  // Teams halve until there are warps to fill a large GPU, or no lane has more than four rows.
  const int elements = c.rows * c.cols;
  int across = 32;
  while (across > 2 && elements / (4 * across) < 2048 && splits > 4 * (32 / across)) across /= 2;
  add_partials_in_teams<<<ladder::ceil_div(elements, 8 * 4 * across), 8 * 32>>>(
      {partials, splits, elements}, {c.data, 1, elements}, across);
}
