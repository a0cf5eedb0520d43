// Part 2, steps 5 and 6: every load moves a quad of four floats, and then loads overlap the
// arithmetic. As in step 4, 256 threads with 8 x 8 sums each cover 128 x 128 of C.
#pragma once

#include "../../common/lesson.cuh"
#include "matrix.cuh"
#include "tiles.cuh"

// Reads a quad from shared memory into four registers.
__device__ inline void read_quad(float* values, const float* from) {
  const float4 quad = *reinterpret_cast<const float4*>(from);
  values[0] = quad.x, values[1] = quad.y, values[2] = quad.z, values[3] = quad.w;
}

// A thread's sums are 4 x 4 squares, `down` rows and `across` columns apart. Between them lie its
// neighbours' squares, so that lanes read neighbouring quads and meet no bank conflict.
template <int rows, int cols>
__device__ void store_squares(Matrix c, Position first, int down, int across,
                              const float (&sums)[rows][cols]) {
#pragma unroll
  for (int row = 0; row < rows; ++row) {
#pragma unroll
    for (int col = 0; col < cols; ++col) {
      c.store(first.row + row / 4 * down + row % 4, first.col + col / 4 * across + col % 4,
              sums[row][col]);
    }
  }
}

// Step 5: step 4 in quads. A's slice is kept transposed, so that a piece of its column is a quad
// too, and four loads from shared memory feed the 64 multiply-adds.
__global__ void __launch_bounds__(256, 2) multiply_vectorised(Matrix a, Matrix b, Matrix c) {
  __shared__ __align__(16) float a_slice[8][128 + 4];  // spare words spread the stores over banks
  __shared__ __align__(16) float b_slice[8][128];
  const Position tile = tile_of_block(c, 128, 128);
  const int thread = threadIdx.x;
  const Position in_a{thread / 2, thread % 2 * 4};     // the quad that it fetches, of 128 x 8
  const Position in_b{thread / 32, thread % 32 * 4};   // and of 8 x 128
  const int y = thread / 16 * 4, x = thread % 16 * 4;  // its first square of sums

  float sums[8][8] = {};
  for (int start = 0; start < a.cols; start += 8) {
    const float4 from_a = a.load_quad(tile.row + in_a.row, start + in_a.col);
    const float4 from_b = b.load_quad(start + in_b.row, tile.col + in_b.col);
    a_slice[in_a.col + 0][in_a.row] = from_a.x;
    a_slice[in_a.col + 1][in_a.row] = from_a.y;
    a_slice[in_a.col + 2][in_a.row] = from_a.z;
    a_slice[in_a.col + 3][in_a.row] = from_a.w;
    *reinterpret_cast<float4*>(&b_slice[in_b.row][in_b.col]) = from_b;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      float a_column[8], b_row[8];
      read_quad(&a_column[0], &a_slice[i][y]);
      read_quad(&a_column[4], &a_slice[i][y + 64]);
      read_quad(&b_row[0], &b_slice[i][x]);
      read_quad(&b_row[4], &b_slice[i][x + 64]);
      add_outer_product(sums, a_column, b_row);
    }
    __syncthreads();
  }
  store_squares(c, {tile.row + y, tile.col + x}, /*down=*/64, /*across=*/64, sums);
}

// Step 6: the next slices are on their way while the block multiplies these. And a warp's sums are
// a compact 32 x 64, so its lanes read few different quads, each of which is broadcast to many.
__global__ void __launch_bounds__(256, 2) multiply_double_buffered(Matrix a, Matrix b, Matrix c) {
  __shared__ __align__(16) float a_slices[2][8][128 + 4];
  __shared__ __align__(16) float b_slices[2][8][128];
  const Position tile = tile_of_block(c, 128, 128);
  const int thread = threadIdx.x, warp = thread / 32, lane = thread % 32;
  const Position in_a{thread / 2, thread % 2 * 4}, in_b{thread / 32, thread % 32 * 4};
  const int y = warp / 2 * 32 + lane / 8 * 4, x = warp % 2 * 64 + lane % 8 * 4;

  float sums[8][8] = {};
  float4 from_a = a.load_quad(tile.row + in_a.row, in_a.col);
  float4 from_b = b.load_quad(in_b.row, tile.col + in_b.col);
  for (int start = 0, buffer = 0; start < a.cols; start += 8, buffer = 1 - buffer) {
    // A slow warp may still be reading the other buffer, but all left this one a barrier ago.
    a_slices[buffer][in_a.col + 0][in_a.row] = from_a.x;
    a_slices[buffer][in_a.col + 1][in_a.row] = from_a.y;
    a_slices[buffer][in_a.col + 2][in_a.row] = from_a.z;
    a_slices[buffer][in_a.col + 3][in_a.row] = from_a.w;
    *reinterpret_cast<float4*>(&b_slices[buffer][in_b.row][in_b.col]) = from_b;
    __syncthreads();

    // A load does not wait for its data. The first use does, and that is 512 multiply-adds away.
    from_a = a.load_quad(tile.row + in_a.row, start + 8 + in_a.col);
    from_b = b.load_quad(start + 8 + in_b.row, tile.col + in_b.col);
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      float a_column[8], b_row[8];
      read_quad(&a_column[0], &a_slices[buffer][i][y]);
      read_quad(&a_column[4], &a_slices[buffer][i][y + 16]);
      read_quad(&b_row[0], &b_slices[buffer][i][x]);
      read_quad(&b_row[4], &b_slices[buffer][i][x + 32]);
      add_outer_product(sums, a_column, b_row);
    }
  }
  store_squares(c, {tile.row + y, tile.col + x}, /*down=*/16, /*across=*/32, sums);
}

inline void load_steps(ladder::Experiment& product, Matrix a, Matrix b, Matrix c) {
  const int tiles = count_tiles(c, 128, 128);
  product.step("vectorised", [&] { multiply_vectorised<<<tiles, 256>>>(a, b, c); });
  product.step("warp tiles, double buffered",
               [&] { multiply_double_buffered<<<tiles, 256>>>(a, b, c); });
}
