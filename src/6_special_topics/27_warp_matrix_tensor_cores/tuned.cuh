// The kernel that ends parts 2 and 3: their plain kernels' loop, with loads that run ahead.
#pragma once

#include <cstddef>

#include "../../common/gpu.cuh"
#include "chunks.cuh"
#include "instructions.cuh"

// A Warp holds 64 x 64 sums and multiplies. A Tile says where shared memory keeps each chunk.
template <class WarpType, template <int, int> class Tile, int width, int depth, int buffer_count>
struct Tuning {
  using Warp = WarpType;
  static constexpr int tile_n = width;      // a block's tile of c is 128 x tile_n
  static constexpr int row_chunks = depth;  // of k in a slice
  static constexpr int buffers = buffer_count;
  static constexpr int warps_across = tile_n / 64, threads = 32 * 2 * warps_across;

  struct Buffer {
    Tile<128, row_chunks> a;
    Tile<tile_n, row_chunks> b;
  };
};

template <class Config, class In, class Out>
__global__ void __launch_bounds__(Config::threads) multiply_tuned(Product<In, Out> product) {
#if LADDER_TENSOR_CORES
  using Warp = typename Config::Warp;
  extern __shared__ __align__(128) uint4 shared_chunks[];
  auto* const buffers = reinterpret_cast<typename Config::Buffer*>(shared_chunks);
  const int top = blockIdx.y * 128, left = blockIdx.x * Config::tile_n;
  const int warp_top = threadIdx.x / 32 / Config::warps_across * 64;
  const int warp_left = threadIdx.x / 32 % Config::warps_across * 64;

  // A thread's chunks of a slice wait in registers between these two.
  constexpr int chunk_k = sizeof(uint4) / sizeof(In), slice_k = Config::row_chunks * chunk_k;
  constexpr int apart = Config::threads / Config::row_chunks;
  const int row = threadIdx.x / Config::row_chunks, chunk = threadIdx.x % Config::row_chunks;
  uint4 a_held[128 / apart], b_held[Config::tile_n / apart];
  const auto fetch = [&](int slice) {
    const int col = slice * slice_k + chunk * chunk_k;
#pragma unroll
    for (int i = 0; i < 128 / apart; ++i)
      a_held[i] = read_chunk(product.a, top + row + apart * i, col);
#pragma unroll
    for (int i = 0; i < Config::tile_n / apart; ++i)
      b_held[i] = read_chunk(product.b, left + row + apart * i, col);
  };
  const auto deliver = [&](typename Config::Buffer& to) {
#pragma unroll
    for (int i = 0; i < 128 / apart; ++i) *to.a.chunk(row + apart * i, chunk) = a_held[i];
#pragma unroll
    for (int i = 0; i < Config::tile_n / apart; ++i)
      *to.b.chunk(row + apart * i, chunk) = b_held[i];
  };

  Warp warp;
  // Nothing needs a fetch until the next advance, so its loads travel while the warp multiplies.
  const auto advance_to = [&](int slice) {
    deliver(buffers[slice % Config::buffers]);
    fetch(slice + 1);
  };
  fetch(0);
  advance_to(0);
  for (int slice = 0; slice * slice_k < product.a.cols; ++slice) {
    auto& buffer = buffers[slice % Config::buffers];
    __syncthreads();  // this slice is whole, and every warp has left the one before
#pragma unroll
    for (int first = 0; first < Config::row_chunks; first += 16 / chunk_k) {
      warp.multiply(buffer.a, warp_top, buffer.b, warp_left, first);
      if (Config::buffers == 2 && first == 0) advance_to(slice + 1);  // with products under way
    }
    if (Config::buffers == 1) {
      __syncthreads();
      advance_to(slice + 1);
    }
  }
  __syncthreads();  // the buffers become the epilogue's scratch space
  warp.store(product.c, top + warp_top, left + warp_left, shared_chunks);
#endif
}

template <class Config, class In, class Out>
void launch_tuned(const ladder::Gpu& gpu, const Product<In, Out>& product) {
  constexpr size_t bytes = Config::buffers * sizeof(typename Config::Buffer);
  gpu.allow_shared_bytes(multiply_tuned<Config, In, Out>, bytes);
  const dim3 blocks(ladder::ceil_div(product.c.cols, Config::tile_n),
                    ladder::ceil_div(product.c.rows, 128));
  multiply_tuned<Config><<<blocks, Config::threads, bytes>>>(product);
}
