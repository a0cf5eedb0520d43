// Part 2: a large product from WMMA's fragments, staged in shared memory.
#pragma once

#include <cuda_fp16.h>
#include <mma.h>

#include <type_traits>

#include "../../common/lesson.cuh"
#include "chunks.cuh"
#include "instructions.cuh"
#include "problem.cuh"
#include "tuned.cuh"

#if LADDER_TENSOR_CORES
namespace wmma = nvcuda::wmma;

// The rows of b as it is stored are the columns of the matrix that it stands for.
template <class In>
using AFragment = wmma::fragment<wmma::matrix_a, 16, 16, 16, In, wmma::row_major>;
template <class In>
using BFragment = wmma::fragment<wmma::matrix_b, 16, 16, 16, In, wmma::col_major>;
template <class Sum>
using SumFragment = wmma::fragment<wmma::accumulator, 16, 16, 16, Sum>;

// WMMA does not say which lane holds which sum. So a fragment goes through the warp's own `patch`
// of shared memory, where a lane can pick up 8 neighbours, convert them, and see if c has them.
template <class Out, class Sum>
__device__ void store_fragment(const Matrix<Out>& c, int top, int left,
                               const SumFragment<Sum>& sums, Sum* patch) {
  const int lane = threadIdx.x % 32;
  wmma::store_matrix_sync(patch, sums, 16, wmma::mem_row_major);
  __syncwarp();
  struct alignas(16) Eight {
    Out values[8];
  } eight;
#pragma unroll
  for (int i = 0; i < 8; ++i) eight.values[i] = static_cast<Out>(patch[8 * lane + i]);
  const int row = top + lane / 2, col = left + lane % 2 * 8;
  if (c.has(row, col)) *reinterpret_cast<Eight*>(c.at(row, col)) = eight;
  __syncwarp();  // the next fragment overwrites the patch
}
#endif

// Step 1: a block is one warp with one fragment of sums, so it fetches 512 values an mma_sync.
__global__ void multiply_fragments(HalfProduct product) {
#if LADDER_TENSOR_CORES
  __shared__ __align__(32) half a_tile[16][32], b_tile[16][32];
  __shared__ __align__(32) float patch[16 * 16];
  const int across = (product.c.cols + 15) / 16;
  const int top = blockIdx.x / across * 16, left = blockIdx.x % across * 16;

  SumFragment<float> sums;
  wmma::fill_fragment(sums, 0.0f);
  for (int k = 0; k < product.a.cols; k += 32) {
#pragma unroll
    for (int pass = 0; pass < 2; ++pass) {
      const int row = 8 * pass + threadIdx.x / 4, col = threadIdx.x % 4 * 8;
      reinterpret_cast<uint4&>(a_tile[row][col]) = read_chunk(product.a, top + row, k + col);
      reinterpret_cast<uint4&>(b_tile[row][col]) = read_chunk(product.b, left + row, k + col);
    }
    __syncthreads();
#pragma unroll
    for (int col = 0; col < 32; col += 16) {
      AFragment<half> a;
      BFragment<half> b;
      wmma::load_matrix_sync(a, &a_tile[0][col], 32);
      wmma::load_matrix_sync(b, &b_tile[0][col], 32);
      wmma::mma_sync(sums, a, b, sums);
    }
    __syncthreads();
  }
  store_fragment(product.c, top, left, sums, patch);
#endif
}

// A grid's y ends at 65535, which tiles this small could pass, so they are all numbered along x.
void launch_fragments(const HalfProduct& product) {
  const unsigned blocks =
      ladder::ceil_div(product.c.rows, 16) * ladder::ceil_div(product.c.cols, 16);
  multiply_fragments<<<blocks, 32>>>(product);
}

// Step 2: four warps share a 128 x 128 tile of c, and each holds 4 x 4 fragments of it.
// Step 3 pads each row in shared memory with 8 halves.
template <int padding>
__global__ void __launch_bounds__(128) multiply_wmma_tiles(HalfProduct product) {
#if LADDER_TENSOR_CORES
  __shared__ __align__(32) half a_tile[128][32 + padding], b_tile[128][32 + padding];
  __shared__ __align__(32) float patches[4][16 * 16];
  const int top = blockIdx.y * 128, left = blockIdx.x * 128;
  const int warp = threadIdx.x / 32, warp_top = warp / 2 * 64, warp_left = warp % 2 * 64;

  SumFragment<float> sums[4][4];
#pragma unroll
  for (int i = 0; i < 16; ++i) wmma::fill_fragment(sums[i / 4][i % 4], 0.0f);

  for (int k = 0; k < product.a.cols; k += 32) {
    // Four threads copy a row's four chunks, so the block copies 32 rows a pass.
#pragma unroll
    for (int pass = 0; pass < 4; ++pass) {
      const int row = 32 * pass + threadIdx.x / 4, col = threadIdx.x % 4 * 8;
      reinterpret_cast<uint4&>(a_tile[row][col]) = read_chunk(product.a, top + row, k + col);
      reinterpret_cast<uint4&>(b_tile[row][col]) = read_chunk(product.b, left + row, k + col);
    }
    __syncthreads();

    // 4 + 4 loads feed 4 x 4 products.
#pragma unroll
    for (int col = 0; col < 32; col += 16) {
      AFragment<half> a[4];
      BFragment<half> b[4];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        wmma::load_matrix_sync(a[i], &a_tile[warp_top + 16 * i][col], 32 + padding);
        wmma::load_matrix_sync(b[i], &b_tile[warp_left + 16 * i][col], 32 + padding);
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) {
#pragma unroll
        for (int j = 0; j < 4; ++j) wmma::mma_sync(sums[i][j], a[i], b[j], sums[i][j]);
      }
    }
    __syncthreads();  // the next slice overwrites the tiles
  }

#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      store_fragment(product.c, top + warp_top + 16 * i, left + warp_left + 16 * j, sums[i][j],
                     patches[warp]);
    }
  }
#endif
}

template <int padding>
void launch_wmma_tiles(const HalfProduct& product) {
  const dim3 blocks(ladder::ceil_div(product.c.cols, 128), ladder::ceil_div(product.c.rows, 128));
  multiply_wmma_tiles<padding><<<blocks, 128>>>(product);
}

// ---- The later steps: step 3's tiles and warps, as pieces for tuned.cuh -------------------------

template <int rows, int row_chunks>
struct PaddedTile {
  static constexpr int stride = row_chunks + 1;  // chunks from one row to the next
  uint4 chunks[rows][stride];
  __device__ uint4* chunk(int row, int index) { return &chunks[row][index]; }
};

// WMMA needs fragments to start on 32 bytes, but an int8 fragment is only 16 wide, so along a row
// every other one would not. This tile is stored column after column.
template <int rows, int row_chunks>
struct ColumnTile {
  static constexpr int stride = 1;
  uint4 chunks[row_chunks][rows + 2];  // the spare ones spread a row's chunks over the banks
  __device__ uint4* chunk(int row, int index) { return &chunks[index][row]; }
};

template <class In>
struct WmmaWarp {
#if LADDER_TENSOR_CORES
  using Sum = std::conditional_t<std::is_integral_v<In>, int, float>;
  SumFragment<Sum> sums[4][4];

  __device__ WmmaWarp() {
#pragma unroll
    for (int i = 0; i < 16; ++i) wmma::fill_fragment(sums[i / 4][i % 4], Sum{0});
  }

  template <class Fragment, class Tile>
  __device__ static void load(Fragment& fragment, Tile& tile, int row, int chunk) {
    wmma::load_matrix_sync(fragment, reinterpret_cast<const In*>(tile.chunk(row, chunk)),
                           Tile::stride * sizeof(uint4) / sizeof(In));
  }

  // Adds the products of the 16 of k that start at `chunk`.
  template <class ATile, class BTile>
  __device__ void multiply(ATile& a_tile, int top, BTile& b_tile, int left, int chunk) {
    BFragment<In> b[4];
#pragma unroll
    for (int j = 0; j < 4; ++j) load(b[j], b_tile, left + 16 * j, chunk);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      AFragment<In> a;
      load(a, a_tile, top + 16 * i, chunk);
#pragma unroll
      for (int j = 0; j < 4; ++j) wmma::mma_sync(sums[i][j], a, b[j], sums[i][j]);
    }
  }

  template <class Out>
  __device__ void store(const Matrix<Out>& c, int top, int left, void* scratch) const {
    Sum* const patch = static_cast<Sum*>(scratch) + threadIdx.x / 32 * 16 * 16;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
#pragma unroll
      for (int j = 0; j < 4; ++j) store_fragment(c, top + 16 * i, left + 16 * j, sums[i][j], patch);
    }
  }
#endif
};

// The numbers are a tile's width, a slice's chunks, and the buffers.
using Prefetched = Tuning<WmmaWarp<half>, PaddedTile, 128, 4, 1>;
using TwoBuffers = Tuning<WmmaWarp<half>, PaddedTile, 128, 4, 2>;
using WideTiles = Tuning<WmmaWarp<half>, PaddedTile, 256, 8, 2>;
using Int8Tiles = Tuning<WmmaWarp<signed char>, ColumnTile, 128, 4, 2>;

// ---- The experiments ----------------------------------------------------------------------------

void compare_wmma(ladder::Lesson& lesson, const ladder::Shape& shape) {
  ProductProblem<half, half> problem(shape);
  const HalfProduct product = problem.product();
  auto experiment = problem.experiment(lesson, "hgemm_wmma");
  experiment.step("one fragment a block", [&] { launch_fragments(product); });
  experiment.step("128 x 128 tiles", [&] { launch_wmma_tiles<0>(product); });
  experiment.step("+ padded rows", [&] { launch_wmma_tiles<8>(product); });
  experiment.step("+ prefetch", [&] { launch_tuned<Prefetched>(lesson.gpu(), product); });
  experiment.step("+ two buffers", [&] { launch_tuned<TwoBuffers>(lesson.gpu(), product); });
  experiment.step("+ 128 x 256 tiles", [&] { launch_tuned<WideTiles>(lesson.gpu(), product); });
}

// Integer sums are never rounded, so this check allows no error at all.
void compare_int8(ladder::Lesson& lesson, const ladder::Shape& shape) {
  ProductProblem<signed char, int> problem(shape);
  const Product<signed char, int> product = problem.product();
  auto experiment = problem.experiment(lesson, "igemm_wmma");
  experiment.step("WMMA, two buffers", [&] { launch_tuned<Int8Tiles>(lesson.gpu(), product); });
}
