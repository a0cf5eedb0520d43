// Two ways to make more blocks out of a product with too few tiles: smaller tiles, and split-K.
#pragma once

#include <algorithm>

#include "../../common/lesson.cuh"
#include "block_product.cuh"

// How many blocks of `kernel` the GPU runs at once: a wave.
template <class Kernel>
int wave_of(const ladder::Gpu& gpu, Kernel* kernel, size_t shared_bytes) {
  gpu.allow_shared_bytes(kernel, shared_bytes);
  int each = 0;
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, 128, shared_bytes));
  return each * gpu.multiprocessors();
}

// ---- Steps 1 and 2: a block for each tile, as in lesson 28 --------------------------------------

template <int side>
__global__ void __launch_bounds__(128) multiply_tiles(HalfProduct product) {
#if __CUDA_ARCH__ >= 800
  const Corner corner{int(side * blockIdx.y), int(side * blockIdx.x)};
  BlockProduct<side> tile;
  tile.add(product, corner, 0, tiles_in(product.a.cols, 64));
  tile.store(product.c, corner);
#endif
}

template <int side>
void launch_tiles(const ladder::Gpu& gpu, const HalfProduct& product) {
  constexpr size_t bytes = BlockProduct<side>::shared_bytes;
  gpu.allow_shared_bytes(multiply_tiles<side>, bytes);
  const dim3 tiles(tiles_in(product.c.cols, side), tiles_in(product.c.rows, side));
  multiply_tiles<side><<<tiles, 128, bytes>>>(product);
}

// ---- Step 3: split-K. Several blocks share a tile, and each takes a run of its slices -----------

// Split number `split` writes a matrix of its own, with c's shape. It is of floats, since a half
// would round each part of the sum.
__device__ inline Matrix<float> sums_of_split(float* workspace, const Matrix<half>& c, int split) {
  return {workspace + size_t(split) * c.rows * c.pitch, c.rows, c.cols, c.pitch};
}

__global__ void __launch_bounds__(128) multiply_split(HalfProduct product, float* workspace) {
#if __CUDA_ARCH__ >= 800
  const Corner corner{int(128 * blockIdx.y), int(128 * blockIdx.x)};
  const int slices = tiles_in(product.a.cols, 64), split = blockIdx.z, splits = gridDim.z;
  BlockProduct<128> tile;
  tile.add(product, corner, slices * split / splits, slices * (split + 1) / splits);
  tile.store(sums_of_split(workspace, product.c, split), corner);
#endif
}

// A thread adds two neighbours, always in the same order, so every run gives the same bits.
__global__ void add_splits(Matrix<half> c, float* workspace, int splits) {
  const int row = blockIdx.x, col = 2 * (blockIdx.y * blockDim.x + threadIdx.x);
  if (col >= c.cols) return;
  float pair[2] = {};
#pragma unroll 8
  for (int split = 0; split < splits; ++split) {
    const float2 part = *reinterpret_cast<float2*>(sums_of_split(workspace, c, split).at(row, col));
    pair[0] += part.x, pair[1] += part.y;
  }
  store_pair(c.at(row, col), pair);
}

inline void launch_split_k(const ladder::Gpu& gpu, const HalfProduct& product, int splits,
                           float* workspace) {
  constexpr size_t bytes = BlockProduct<128>::shared_bytes;
  gpu.allow_shared_bytes(multiply_split, bytes);
  const Matrix<half>& c = product.c;
  const dim3 blocks(tiles_in(c.cols, 128), tiles_in(c.rows, 128), splits);
  multiply_split<<<blocks, 128, bytes>>>(product, workspace);
  add_splits<<<dim3(c.rows, tiles_in(c.cols, 256)), 128>>>(c, workspace, splits);
}

// As many splits as one wave has room for, and at least two.
inline int splits_for(const ladder::Gpu& gpu, const HalfProduct& product) {
  const int wave = wave_of(gpu, multiply_split, BlockProduct<128>::shared_bytes);
  const int tiles = tiles_in(product.c.rows, 128) * tiles_in(product.c.cols, 128);
  return std::max(2, std::min(wave / tiles, tiles_in(product.a.cols, 64)));
}
