// The product on Hopper: the TMA fills shared memory, and wgmma reads it from there.
// A tile is 128 x 256. Each of two warpgroups multiplies 64 of its rows, and so each warp holds 16.
#pragma once

#include <cstdint>

#include "tiles.cuh"
#include "tma.cuh"
#include "wgmma.cuh"

using WideStage = Stage<128, 256>;

inline dim3 wide_tiles(const Matrix<half>& c) {
  return dim3(tiles_in(c.cols, 256), tiles_in(c.rows, 128));
}

// A warp's sums are a line of mma.sync's 16 x 8 fragments, from left to right.
template <class Output, int count>
__device__ void store_sums(const Output& c, Corner corner, const float (&sums)[count]) {
#pragma unroll
  for (int i = 0; i < count / 4; ++i) {
    store_fragment(c, {corner.row, corner.col + 8 * i}, &sums[4 * i]);
  }
}

// ---- Step 1: fetch a stage, wait for it, multiply, wait for that. Nothing overlaps --------------

__global__ void __launch_bounds__(256)
    multiply_in_turns(const LADDER_IN_PLACE CUtensorMap a_map,
                      const LADDER_IN_PLACE CUtensorMap b_map, Matrix<half> c, int slices) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  WideStage& stage = aligned_shared_memory<WideStage>();
  __shared__ Barrier landed;
  if (threadIdx.x == 0) {
    landed.init(/*arrivals=*/1);
    fence_for_tma();
  }
  __syncthreads();

  const int top = 128 * blockIdx.y, left = 256 * blockIdx.x, warp = threadIdx.x / 32;
  float sums[128] = {};
  for (int slice = 0; slice < slices; ++slice) {
    if (threadIdx.x == 0) {
      landed.arrive_expecting(sizeof(stage));
      load_box(&stage.a, a_map, {top, 64 * slice}, landed);
      load_box(&stage.b, b_map, {left, 64 * slice}, landed);
    }
    landed.wait(slice % 2);

    const uint64_t a = descriptor(stage.a.chunks[warp / 4 * 64]), b = descriptor(stage.b.chunks[0]);
    begin_wgmmas();
#pragma unroll
    for (int sliver = 0; sliver < 4; ++sliver) {
      // A descriptor moves along k as if nothing were swizzled: two chunks a sliver.
      wgmma(sums, a + 2 * sliver, b + 2 * sliver, /*add=*/true);
    }
    commit_wgmmas();
    wait_for_sums(sums);
    __syncthreads();  // the next copy overwrites the stage
  }
  store_sums(c, {top + 16 * warp, left}, sums);
#endif
}

inline void launch_in_turns(const ladder::Gpu& gpu, const HalfProduct& product) {
  require_wgmma(gpu);
  constexpr size_t bytes = sizeof(WideStage) + swizzle_period;
  gpu.allow_shared_bytes(multiply_in_turns, bytes);
  multiply_in_turns<<<wide_tiles(product.c), 256, bytes>>>(tensor_map(product.a, /*box_rows=*/128),
                                                           tensor_map(product.b, /*box_rows=*/256),
                                                           product.c, tiles_in(product.a.cols, 64));
}

// ---- Step 2: warp specialisation. A ninth warp fills a ring, while eight empty it ---------------

struct WideRing {
  WideStage stages[4];
  Barrier full[4];   // a stage's bytes have landed
  Barrier empty[4];  // every consumer has done with it

  __device__ void init() {
    for (int slot = 0; slot < 4; ++slot) {
      full[slot].init(/*arrivals=*/1);
      empty[slot].init(/*arrivals=*/8);
    }
    fence_for_tma();
  }
};

// Starts step 1's four wgmmas, as one group. Without `add`, the first overwrites the sums.
template <int m, int n>
__device__ void start_multiplying(float (&sums)[n / 2], Stage<m, n>& stage, int warp, bool add) {
  const uint64_t a = descriptor(stage.a.chunks[warp / 4 * 64]), b = descriptor(stage.b.chunks[0]);
  begin_wgmmas();
#pragma unroll
  for (int sliver = 0; sliver < 4; ++sliver) {
    wgmma(sums, a + 2 * sliver, b + 2 * sliver, add || sliver > 0);
  }
  commit_wgmmas();
}

__global__ void __launch_bounds__(288)
    multiply_with_producer(const LADDER_IN_PLACE CUtensorMap a_map,
                           const LADDER_IN_PLACE CUtensorMap b_map, Matrix<half> c, int slices) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  WideRing& ring = aligned_shared_memory<WideRing>();
  if (threadIdx.x == 0) ring.init();
  __syncthreads();

  const int top = 128 * blockIdx.y, left = 256 * blockIdx.x;
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (warp < 8) {  // the consumers
    float sums[128] = {};
    for (int slice = 0; slice < slices; ++slice) {
      const int slot = slice % 4, lap = slice / 4;
      ring.full[slot].wait(lap % 2);
      start_multiplying(sums, ring.stages[slot], warp, /*add=*/true);
      wait_for_sums(sums);
      if (lane == 0) ring.empty[slot].arrive();
    }
    store_sums(c, {top + 16 * warp, left}, sums);
  } else if (lane == 0) {  // the producer
    for (int slice = 0; slice < slices; ++slice) {
      const int slot = slice % 4, lap = slice / 4;
      if (lap > 0) ring.empty[slot].wait((lap - 1) % 2);
      ring.full[slot].arrive_expecting(sizeof(WideStage));
      load_box(&ring.stages[slot].a, a_map, {top, 64 * slice}, ring.full[slot]);
      load_box(&ring.stages[slot].b, b_map, {left, 64 * slice}, ring.full[slot]);
    }
  }
#endif
}

inline void launch_with_producer(const ladder::Gpu& gpu, const HalfProduct& product) {
  require_wgmma(gpu);
  constexpr size_t bytes = sizeof(WideRing) + swizzle_period;
  gpu.allow_shared_bytes(multiply_with_producer, bytes);
  multiply_with_producer<<<wide_tiles(product.c), 288, bytes>>>(
      tensor_map(product.a, 128), tensor_map(product.b, 256), product.c,
      tiles_in(product.a.cols, 64));
}
