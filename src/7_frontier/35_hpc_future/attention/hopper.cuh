// The three phases on Hopper: the TMA fetches the tiles, and wgmma multiplies them.
#pragma once

#include "../../../common/gpu.cuh"
#include "job.cuh"
#include "wgmma_products.cuh"

struct SingleTiles {
  TokenTile q, k, v;
  Barrier q_landed, k_landed, v_landed;
};

// A block keeps 128 queries, 64 a warpgroup, while tiles of 128 keys and values pass through.
__global__ void __launch_bounds__(256)
    attend_wgmma([[maybe_unused]] const LADDER_IN_PLACE AttentionMaps maps,
                 [[maybe_unused]] Attention job) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  SingleTiles& tiles = aligned_shared_memory<SingleTiles>();
  const int warp = threadIdx.x / 32, first_query = 128 * blockIdx.x;
  const auto fetch = [&](TokenTile& tile, const CUtensorMap& map, int token, Barrier& landed) {
    const BoxCorner corner{token, /*col=*/128 * int(blockIdx.y), /*matrix=*/int(blockIdx.z)};
    if (threadIdx.x == 0 && token <= first_query) load_token_tile(tile, map, corner, landed);
  };
  if (threadIdx.x == 0) {
    tiles.q_landed.init(/*arrivals=*/1);
    tiles.k_landed.init(/*arrivals=*/1);
    tiles.v_landed.init(/*arrivals=*/1);
    fence_for_tma();
  }
  __syncthreads();
  fetch(tiles.q, maps.q, first_query, tiles.q_landed);
  fetch(tiles.k, maps.k, 0, tiles.k_landed);
  fetch(tiles.v, maps.v, 0, tiles.v_landed);
  tiles.q_landed.wait(0);

  HopperRows rows;
  HopperRows::Scores scores = {};
  Operands weights;
  for (int key = 0, parity = 0; key <= first_query; key += 128, parity ^= 1) {
    // Phase 1, score.
    tiles.k_landed.wait(parity);
    start_scoring(scores[0], tiles.q, warp / 4 * 64, tiles.k);
    wait_for_sums(flat(scores[0]));
    __syncthreads();  // both warpgroups have left the keys
    fetch(tiles.k, maps.k, key + 128, tiles.k_landed);

    // Phase 2, soften.
    if (key == first_query) rows.hide_later_keys(scores, 16 * warp);
    rows.soften(scores);
    rows.shrink_sums();
    round_to_halves(weights, scores[0]);

    // Phase 3, gather.
    tiles.v_landed.wait(parity);
    start_gathering(rows.sums[0], weights, tiles.v);
    wait_for_sums(flat(rows.sums[0]));
    __syncthreads();  // both warpgroups have left the values
    fetch(tiles.v, maps.v, key + 128, tiles.v_landed);
  }

  const int query = first_query + 16 * warp, stride = job.heads * 128;
  rows.divide_by_totals();
  rows.store(job.out + job.start(blockIdx.z, blockIdx.y, 128) + query * stride, stride,
             job.queries - query);
#endif
}

inline void launch_wgmma_attention(const ladder::Gpu& gpu, const Attention& job) {
  require_wgmma(gpu);
  constexpr size_t shared_bytes = sizeof(SingleTiles) + swizzle_period;
  gpu.allow_shared_bytes(attend_wgmma, shared_bytes);
  const dim3 grid(ladder::ceil_div(job.queries, 128), job.heads, job.batch);
  attend_wgmma<<<grid, 256, shared_bytes>>>(attention_maps(job), job);
}
