// FlashAttention-3: hopper.cuh's kernel with lesson 28's warp specialisation. The Tensor Cores are
// now so fast that the work is to keep them busy during the softmax.
#pragma once

#include <algorithm>

#include "../../../common/gpu.cuh"
#include "job.cuh"
#include "wgmma_products.cuh"

enum class Overlap {
  none,    // a warpgroup waits for both of its products, and then does a softmax
  within,  // it does one tile's softmax while the values of the tile before are gathered
  turns,   // and ping-pong: the warpgroups take turns, so one multiplies while the other does not
};

constexpr int query_stages = 2, key_stages = 4;   // tiles in shared memory
constexpr int consumer_warps = tile_tokens / 16;  // two warpgroups share a tile of queries
constexpr int hopper_threads = 32 * consumer_warps + warpgroup_threads;

// Tile i of the queries has i + 1 tiles of keys to visit. A block takes a heavy tile and then the
// matching light one, so all pairs cost the same. Neighbours share a head, and find its keys in L2.
struct Schedule {
  int batch, heads, tiles;

  __host__ __device__ int pairs_a_head() const { return (tiles + 1) / 2; }
  __host__ __device__ int pairs() const { return batch * heads * pairs_a_head(); }

  // Calls visit() with the corner of each of this block's tiles of queries.
  template <class Visit>
  __device__ void for_each_tile(Visit visit) const {
    for (int pair = blockIdx.x; pair < pairs(); pair += gridDim.x) {
      const int head = pair / pairs_a_head(), light = pair % pairs_a_head();
      for (int tile = tiles - 1 - light;; tile = light) {
        visit(BoxCorner{tile * tile_tokens, head % heads * hopper_head_size, head / heads});
        if (tile == light) break;
      }
    }
  }
};

struct SharedTiles {
  TokenTile queries[query_stages], keys_and_values[key_stages];
  HeadTile<16> results[consumer_warps];
};

// The kernel's other shared memory is its barriers, which fit in one more `swizzle_period`.
constexpr size_t hopper_shared_bytes = sizeof(SharedTiles) + 2 * swizzle_period;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

template <int stages>
struct Gates {
  Barrier full[stages], empty[stages];

  __device__ void init() {
    for (Barrier& barrier : full) barrier.init(/*arrivals=*/1);
    for (Barrier& barrier : empty) barrier.init(/*arrivals=*/consumer_warps);
  }
};

struct Shared {
  SharedTiles tiles;
  Gates<query_stages> query_gates;
  Gates<key_stages> key_gates;
  Barrier turns[2];  // a warpgroup may start its products
};

// One thread's place in a ring of tiles. Tiles are fetched, taken and released in the same order.
template <int stages>
struct Ring {
  TokenTile* tiles;
  Gates<stages>& gates;
  unsigned next = 0, released = 0;

  __device__ void fetch(const CUtensorMap& map, BoxCorner corner) {
    const int slot = next % stages, lap = next++ / stages;
    gates.empty[slot].wait((lap - 1) & 1);
    load_token_tile(tiles[slot], map, corner, gates.full[slot]);
  }

  __device__ const TokenTile& take() {
    const int slot = next % stages, lap = next++ / stages;
    gates.full[slot].wait(lap & 1);
    return tiles[slot];
  }

  __device__ void release_oldest() {
    const int slot = released++ % stages;
    if (threadIdx.x % 32 == 0) gates.empty[slot].arrive();
  }
};

// Keys run back from the diagonal, and values follow one tile behind, as consume() needs them.
__device__ inline void produce(Shared& shared, const AttentionMaps& maps, Schedule schedule) {
  Ring<query_stages> queries{shared.tiles.queries, shared.query_gates};
  Ring<key_stages> ring{shared.tiles.keys_and_values, shared.key_gates};
  schedule.for_each_tile([&](BoxCorner corner) {
    ring.fetch(maps.k, corner);
    queries.fetch(maps.q, corner);
    for (; corner.row >= 0; corner.row -= tile_tokens) {
      if (corner.row > 0) {
        ring.fetch(maps.k, {corner.row - tile_tokens, corner.col, corner.matrix});
      }
      ring.fetch(maps.v, corner);
    }
  });
}

// A warp's 16 rows leave through the TMA, which drops those beyond the last token.
__device__ inline void send(const Fragments& rows, HeadTile<16>& buffer, const CUtensorMap& map,
                            BoxCorner corner) {
  const int lane = threadIdx.x % 32;
  Operands halves;
  round_to_halves(halves, rows);
  if (lane == 0) wait_for_stores<0>();  // the last ones from this buffer
  __syncwarp();
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    store_matrices(buffer.chunk(lane % 16, 2 * i + lane / 16), halves[i]);
  }
  fence_for_tma();
  __syncwarp();
  for (auto& box : buffer.boxes) {
    if (lane == 0) store_box(map, corner, box);
    corner.col += box_width;
  }
}

template <Overlap overlap>
__device__ void consume(Shared& shared, const AttentionMaps& maps, Schedule schedule, int warp) {
  Ring<query_stages> queries{shared.tiles.queries, shared.query_gates};
  Ring<key_stages> ring{shared.tiles.keys_and_values, shared.key_gates};
  const int warpgroup = warp / 4, lane = threadIdx.x % 32;
  int turn = warpgroup - 1;  // warpgroup 0 waits for phase -1, so it goes first
  HopperRows::Scores scores = {};
  Operands weights;

  schedule.for_each_tile([&](BoxCorner corner) {
    HopperRows rows;
    const TokenTile& q = queries.take();

    // Only the tile on the diagonal needs the mask.
    start_scoring(scores[0], q, 64 * warpgroup, ring.take());
    wait_for_sums(flat(scores[0]));
    ring.release_oldest();
    rows.hide_later_keys(scores, 16 * warp);
    rows.soften(scores);
    round_to_halves(weights, scores[0]);
    const TokenTile* next = &ring.take();  // keys, or in the end the last values

#pragma unroll 1
    for (int keys_left = corner.row; keys_left > 0; keys_left -= tile_tokens) {
      const TokenTile &keys = *next, &values = ring.take();
      if constexpr (overlap == Overlap::turns) shared.turns[warpgroup].wait(turn++ & 1);
      start_scoring(scores[0], q, 64 * warpgroup, keys);
      start_gathering(rows.sums[0], weights, values);
      if (overlap == Overlap::turns && lane == 0) shared.turns[1 - warpgroup].arrive();

      wait_for_wgmmas<overlap == Overlap::none ? 0 : 1>();
      pin(scores[0]);
      ring.release_oldest();
      rows.soften(scores);
      pin(scores[0]);
      // Without this wait's branch between them, ptxas moves the next wait above the softmax.
      next = &ring.take();

      wait_for_wgmmas<0>();  // only now may the sums and the old weights change
      pin(rows.sums[0]);
      pin(scores[0]);
      ring.release_oldest();
      rows.shrink_sums();
      round_to_halves(weights, scores[0]);
    }
    queries.release_oldest();

    start_gathering(rows.sums[0], weights, *next);
    wait_for_sums(flat(rows.sums[0]));
    ring.release_oldest();
    rows.divide_by_totals();
    corner.row += 16 * warp;
    send(rows.sums[0], shared.tiles.results[warp], maps.out, corner);
  });
  if (lane == 0) wait_for_stores<0>();  // shared memory must outlive its readers
}

#endif  // __CUDA_ARCH_FEAT_SM90_ALL

template <Overlap overlap>
__global__ void __launch_bounds__(hopper_threads, 1)
    attend_specialised([[maybe_unused]] const LADDER_IN_PLACE AttentionMaps maps,
                       [[maybe_unused]] Schedule schedule) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  static_assert(sizeof(Shared) + swizzle_period <= hopper_shared_bytes);
  auto& shared = aligned_shared_memory<Shared>();
  if (threadIdx.x == 0) {
    shared.query_gates.init();
    shared.key_gates.init();
    for (Barrier& turn : shared.turns) turn.init(/*arrivals=*/4);
    fence_for_tma();
  }
  __syncthreads();

  // The shuffle shows the compiler that all lanes agree.
  const int warp = __shfl_sync(all_lanes, threadIdx.x / 32, 0);
  if (warp >= consumer_warps) {
    shrink_registers_to<40>();
    if (threadIdx.x == 32 * consumer_warps) produce(shared, maps, schedule);
  } else {
    grow_registers_to<232>();
    consume<overlap>(shared, maps, schedule, warp);
  }
#endif
}

template <Overlap overlap>
void launch_specialised_attention(const ladder::Gpu& gpu, const Attention& job) {
  require_wgmma(gpu);
  gpu.allow_shared_bytes(attend_specialised<overlap>, hopper_shared_bytes);
  const Schedule schedule{job.batch, job.heads, ladder::ceil_div(job.queries, tile_tokens)};
  const int blocks = std::min(schedule.pairs(), gpu.multiprocessors());
  attend_specialised<overlap>
      <<<blocks, hopper_threads, hopper_shared_bytes>>>(attention_maps(job), schedule);
}
