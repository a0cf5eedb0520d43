// Four steps that close the gaps in which the Tensor Cores still wait: between two slices, between
// two tiles, for the L2 cache, and for the epilogue.
#pragma once

#include <cstdint>

#include "hopper_kernels.cuh"
#include "tile_order.cuh"

// A place in a ring. The producer and every consumer go round with one of their own.
template <int stages>
struct Cursor {
  int slot = 0, parity = 0;

  __device__ void advance() {
    if (++slot == stages) slot = 0, parity ^= 1;
  }
};

// The producer's loop of step 2. A new barrier says that its "phase -1" has ended, so the first lap
// needs no case of its own.
__device__ inline void fetch_tile(WideRing& ring, Cursor<4>& at, const CUtensorMap& a_map,
                                  const CUtensorMap& b_map, Corner corner, int slices) {
  for (int slice = 0; slice < slices; ++slice, at.advance()) {
    ring.empty[at.slot].wait(at.parity ^ 1);
    ring.full[at.slot].arrive_expecting(sizeof(WideStage));
    load_box(&ring.stages[at.slot].a, a_map, {corner.row, 64 * slice}, ring.full[at.slot]);
    load_box(&ring.stages[at.slot].b, b_map, {corner.col, 64 * slice}, ring.full[at.slot]);
  }
}

// ---- Step 3: a consumer starts each slice's wgmmas before it waits for the slice before ---------

__device__ inline void multiply_tile(float (&sums)[128], WideRing& ring, Cursor<4>& at,
                                     int slices) {
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  int previous_slot = 0;
  for (int slice = 0; slice < slices; ++slice, at.advance()) {
    ring.full[at.slot].wait(at.parity);
    start_multiplying(sums, ring.stages[at.slot], warp, /*add=*/slice > 0);
    wait_for_wgmmas<1>();  // the slice before is done, and this one keeps the Tensor Cores busy
    if (slice > 0 && lane == 0) ring.empty[previous_slot].arrive();
    previous_slot = at.slot;
  }
  wait_for_sums(sums);
  if (lane == 0) ring.empty[previous_slot].arrive();
}

__global__ void __launch_bounds__(288)
    multiply_in_flight(const LADDER_IN_PLACE CUtensorMap a_map,
                       const LADDER_IN_PLACE CUtensorMap b_map, Matrix<half> c, int slices) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  WideRing& ring = aligned_shared_memory<WideRing>();
  if (threadIdx.x == 0) ring.init();
  __syncthreads();

  const int top = 128 * blockIdx.y, left = 256 * blockIdx.x, warp = threadIdx.x / 32;
  Cursor<4> at;
  if (warp < 8) {
    float sums[128] = {};
    multiply_tile(sums, ring, at, slices);
    store_sums(c, {top + 16 * warp, left}, sums);
  } else if (threadIdx.x == 256) {
    fetch_tile(ring, at, a_map, b_map, {top, left}, slices);
  }
#endif
}

inline void launch_in_flight(const ladder::Gpu& gpu, const HalfProduct& product) {
  require_wgmma(gpu);
  constexpr size_t bytes = sizeof(WideRing) + swizzle_period;
  gpu.allow_shared_bytes(multiply_in_flight, bytes);
  multiply_in_flight<<<wide_tiles(product.c), 288, bytes>>>(tensor_map(product.a, 128),
                                                            tensor_map(product.b, 256), product.c,
                                                            tiles_in(product.a.cols, 64));
}

// ---- Steps 4 and 5: a persistent block takes many tiles, in an order of our choosing ------------

// The producer runs on into the next tile while the consumers finish theirs.
__global__ void __launch_bounds__(288)
    multiply_persistent(const LADDER_IN_PLACE CUtensorMap a_map,
                        const LADDER_IN_PLACE CUtensorMap b_map, Matrix<half> c, TileOrder order,
                        int slices) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  WideRing& ring = aligned_shared_memory<WideRing>();
  if (threadIdx.x == 0) ring.init();
  __syncthreads();

  const int warp = threadIdx.x / 32;
  Cursor<4> at;
  if (warp < 8) {
    float sums[128] = {};
    for (int tile = blockIdx.x; tile < order.count(); tile += gridDim.x) {
      const Corner corner = order.corner(tile);
      multiply_tile(sums, ring, at, slices);
      store_sums(c, {corner.row + 16 * warp, corner.col}, sums);
    }
  } else if (threadIdx.x == 256) {
    for (int tile = blockIdx.x; tile < order.count(); tile += gridDim.x) {
      fetch_tile(ring, at, a_map, b_map, order.corner(tile), slices);
    }
  }
#endif
}

inline void launch_persistent(const ladder::Gpu& gpu, const HalfProduct& product, int band_tiles) {
  require_wgmma(gpu);
  constexpr size_t bytes = sizeof(WideRing) + swizzle_period;
  gpu.allow_shared_bytes(multiply_persistent, bytes);
  const TileOrder order(product.c, 128, 256, band_tiles);
  multiply_persistent<<<order.persistent_blocks(gpu.multiprocessors()), 288, bytes>>>(
      tensor_map(product.a, 128), tensor_map(product.b, 256), product.c, order,
      tiles_in(product.a.cols, 64));
}

// ---- Step 6: the TMA writes c in whole 128-byte lines, where the lanes wrote scraps of 16 -------

// Sends 16 x 64 of a warp's results to c. The warp must use its `buffers` in turn.
template <int buffers = 2>
__device__ void send_box(const uint32_t* pairs, Tile<16>& buffer, const CUtensorMap& c_map,
                         BoxCorner to) {
  const int lane = threadIdx.x % 32;
  if (lane == 0) wait_for_stores<buffers - 1>();  // the last store from this buffer
  __syncwarp();
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    store_matrices(buffer.chunk(lane % 16, 2 * i + lane / 16), &pairs[4 * i]);
  }
  fence_for_tma();
  __syncwarp();
  if (lane == 0) store_box(c_map, to, &buffer);
}

struct RingAndBuffers {
  Tile<16> buffers[8][2];
  WideRing ring;
};

__global__ void __launch_bounds__(288)
    multiply_with_tma_stores(const LADDER_IN_PLACE CUtensorMap a_map,
                             const LADDER_IN_PLACE CUtensorMap b_map,
                             const LADDER_IN_PLACE CUtensorMap c_map, TileOrder order, int slices) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  auto& [buffers, ring] = aligned_shared_memory<RingAndBuffers>();
  if (threadIdx.x == 0) ring.init();
  __syncthreads();

  const int warp = threadIdx.x / 32;
  Cursor<4> at;
  if (warp < 8) {
    float sums[128] = {};
    for (int tile = blockIdx.x; tile < order.count(); tile += gridDim.x) {
      const Corner corner = order.corner(tile);
      multiply_tile(sums, ring, at, slices);
#pragma unroll
      for (int box = 0; box < 4; ++box) {
        uint32_t pairs[16];
#pragma unroll
        for (int i = 0; i < 16; ++i) {
          pairs[i] = pack_halves(sums[32 * box + 2 * i], sums[32 * box + 2 * i + 1]);
        }
        send_box(pairs, buffers[warp][box % 2], c_map,
                 {corner.row + 16 * warp, corner.col + 64 * box});
      }
    }
    wait_for_stores<0>();  // shared memory must outlive the stores that read it
  } else if (threadIdx.x == 256) {
    for (int tile = blockIdx.x; tile < order.count(); tile += gridDim.x) {
      fetch_tile(ring, at, a_map, b_map, order.corner(tile), slices);
    }
  }
#endif
}

inline void launch_with_tma_stores(const ladder::Gpu& gpu, const HalfProduct& product) {
  require_wgmma(gpu);
  constexpr size_t bytes = sizeof(RingAndBuffers) + swizzle_period;
  gpu.allow_shared_bytes(multiply_with_tma_stores, bytes);
  const TileOrder order(product.c, 128, 256, /*band_tiles=*/16);
  multiply_with_tma_stores<<<order.persistent_blocks(gpu.multiprocessors()), 288, bytes>>>(
      tensor_map(product.a, 128), tensor_map(product.b, 256), tensor_map(product.c, 16), order,
      tiles_in(product.a.cols, 64));
}
