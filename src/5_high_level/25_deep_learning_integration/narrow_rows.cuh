// A layer over narrow rows. A block moves a tile of whole rows through shared memory as one flat
// array, so its global accesses are 16 aligned bytes whatever the width.
#pragma once

#include <cuda_pipeline.h>

#include <cstddef>

#include "rows.cuh"

// Copies the block's rows in, calls transform(tile, rows), and copies them out. A full tile must be
// a whole number of chunks.
template <class T, class Transform>
__device__ void through_tile(const T* in, T* out, int rows, int cols, int tile_rows,
                             Transform transform) {
  constexpr int n = full_chunk<T>;
  extern __shared__ uint4 shared_chunks[];
  T* const tile = reinterpret_cast<T*>(shared_chunks);
  in = row_of_block(in, tile_rows * cols);
  out = row_of_block(out, tile_rows * cols);
  const int own_rows = min(tile_rows, rows - static_cast<int>(blockIdx.x) * tile_rows);
  const int count = own_rows * cols, chunks = count / n;
  const int leftover = chunks * n + threadIdx.x;  // the last tile may end within a chunk

  for (int index = threadIdx.x; index < chunks; index += blockDim.x) {
    __pipeline_memcpy_async(tile + index * n, in + index * n, 16);
  }
  __pipeline_commit();
  if (leftover < count) tile[leftover] = in[leftover];
  __pipeline_wait_prior(0);
  __syncthreads();

  transform(tile, own_rows);
  __syncthreads();

  for (int index = threadIdx.x; index < chunks; index += blockDim.x) {
    store_chunk(out, index, load_chunk<n>(tile, index));
  }
  if (leftover < count) out[leftover] = tile[leftover];
}

// A thread takes a row at a time. Any loop would cost more than so few values do, so the width is
// known to the compiler.
template <class Layer, int cols, class T = typename Layer::Value>
__global__ void tiny_rows(Layer layer, const T* in, T* out, int rows, int tile_rows) {
  constexpr int unit = cols & -cols;  // the largest power of two that divides it
  Chunk<T, cols> weights[2];
  for (int array = 0; array < Layer::weight_arrays; ++array) {
    weights[array] = gather<cols, unit>(layer.weights(array));
  }
  through_tile(in, out, rows, cols, tile_rows, [&](T* tile, int own_rows) {
    for (int row = threadIdx.x; row < own_rows; row += blockDim.x) {
      const Chunk<T, cols> values = gather<cols, unit>(tile + row * cols);
      auto summary = Layer::empty();
      Layer::add(summary, values);
      const auto load = [&](int array) { return weights[array]; };
      scatter<unit>(tile + row * cols, Layer::apply(values, Layer::finish(summary), load));
    }
  });
}

// A team of 2^lane_bits lanes takes a row at a time. Chunks are counted from the row's start, so
// they line up with the weights, and move to and from the tile in pieces of `unit` values.
template <class Layer, int unit, class T = typename Layer::Value>
__global__ void narrow_rows(Layer layer, const T* in, T* out, int rows, int cols, int tile_rows,
                            int lane_bits) {
  constexpr int n = full_chunk<T>;
  const int lanes = 1 << lane_bits, lane = threadIdx.x & (lanes - 1);
  int team = threadIdx.x >> lane_bits;
  // Every second row of 16-bit values is an odd number of words on, which spreads a warp's teams
  // over the banks. So a pair of warps takes its rows alternately.
  if (sizeof(T) == 2 && cols % 2 == 1) {
    team = (threadIdx.x / 64 * 64 >> lane_bits) + (threadIdx.x % 32 >> lane_bits) * 2 +
           threadIdx.x / 32 % 2;
  }

  through_tile(in, out, rows, cols, tile_rows, [&](T* tile, int own_rows) {
    for (int row = team; row < tile_rows; row += blockDim.x >> lane_bits) {
      T* const values = tile + row * cols;
      const int end = row < own_rows ? cols : 0;  // a team with no row still joins the shuffles
      const int tail = unit == n ? end : end / n * n;

      auto summary = Layer::empty();
#pragma unroll 1
      for (int col = lane * n; col < tail; col += lanes * n) {
        Layer::add(summary, gather<n, unit>(values + col));
      }
#pragma unroll 1
      for (int col = tail + lane * unit; unit < n && col < end; col += lanes * unit) {
        Layer::add(summary, load_chunk<unit>(values + col, 0));
      }
      const auto norm = Layer::finish(lanes > 1 ? Layer::merge(summary, lanes) : summary);

#pragma unroll 1
      for (int col = lane * n; col < tail; col += lanes * n) {
        const auto load = [&](int array) { return load_chunk<n>(layer.weights(array) + col, 0); };
        scatter<unit>(values + col, Layer::apply(gather<n, unit>(values + col), norm, load));
      }
#pragma unroll 1
      for (int col = tail + lane * unit; unit < n && col < end; col += lanes * unit) {
        const auto load = [&](int array) {
          return load_chunk<unit>(layer.weights(array) + col, 0);
        };
        store_chunk(values + col, 0, Layer::apply(load_chunk<unit>(values + col, 0), norm, load));
      }
    }
  });
}
