// The product on Hopper: the TMA fills shared memory, and wgmma reads it from there.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../../common/tensor_product.cuh"
#include "hopper_instructions.cuh"
#include "tiles.cuh"

inline constexpr int consumers = 2;  // warpgroups that multiply, 64 rows of the tile each
inline constexpr int consumer_warps = 4 * consumers;
inline constexpr int hopper_tile_m = 64 * consumers;

// What becomes of the sums once they are finished.
enum class Epilogue {
  direct,    // each lane writes its own sums to c
  staged,    // they go to shared memory, and the TMA takes them from there
  deferred,  // the same, while the Tensor Cores work on the next tile
};

struct TensorMaps {
  CUtensorMap a, b, c;
};

// A block's shared memory. The lesson's steps are the Configs.
template <class Config>
struct Ring {
  Stage<hopper_tile_m, Config::tile_n> stages[Config::stages];
  Tile<16> boxes[consumer_warps][Config::boxes];  // sums on their way to c
  Barrier full[Config::stages];                   // a stage's bytes have landed
  Barrier empty[Config::stages];                  // every consumer has done with it
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

// Starts a warpgroup's share of one stage. A descriptor moves along k as if nothing were swizzled.
template <int tile_n>
__device__ void start_multiplying(float (&sums)[tile_n / 2], Stage<hopper_tile_m, tile_n>& stage,
                                  int warpgroup, bool add) {
  const uint64_t a = descriptor(stage.a.chunks[64 * warpgroup]), b = descriptor(stage.b.chunks[0]);
  begin_wgmmas();
#pragma unroll
  for (int sliver = 0; sliver < tile_slivers; ++sliver) {
    wgmma(sums, a + 2 * sliver, b + 2 * sliver, add || sliver > 0);
  }
  commit_wgmmas();
}

// A warp holds 16 whole rows of the tile, as a line of mma.sync's 16 x 8 fragments.
template <int count>
__device__ void store_directly(const ladder::Matrix<half>& c, Corner corner,
                               const float (&sums)[count]) {
#pragma unroll
  for (int i = 0; i < count / 4; ++i)
    store_fragment(c, {corner.row, corner.col + 8 * i}, &sums[4 * i]);
}

// Producer and consumers each go round the ring with one of these.
template <int stages>
struct Cursor {
  int slot = 0, parity = 0;

  __device__ void advance() {
    if (++slot == stages) slot = 0, parity ^= 1;
  }
};

// One thread keeps the ring full. It runs on into the next tile while the consumers finish theirs.
template <class Config>
__device__ void produce(Ring<Config>& ring, const TensorMaps& maps, TileOrder order, int slices) {
  constexpr int cluster = Config::cluster;
  const int rank = blockIdx.x % cluster;
  Cursor<Config::stages> at;
  // Wait for the lap before this one. A new barrier says that its "phase -1" has ended.
  const auto wait_until_empty = [&] { ring.empty[at.slot].wait(at.parity ^ 1); };

  for (int tile = blockIdx.x / cluster; tile < order.count(); tile += gridDim.x / cluster) {
    const Corner corner = order.corner(tile);
    for (int slice = 0; slice < slices; ++slice, at.advance()) {
      auto& stage = ring.stages[at.slot];
      Barrier& full = ring.full[at.slot];
      wait_until_empty();
      full.arrive_expecting(sizeof(stage));
      load_box(&stage.a, maps.a, corner.row + rank * hopper_tile_m, slice * tile_k, full);
      if constexpr (cluster == 1) {
        load_box(&stage.b, maps.b, corner.col, slice * tile_k, full);
      } else {
        // The cluster's tiles lie one above the other, so each block fetches a share of b for all.
        const int share = rank * (Config::tile_n / cluster);
        multicast_box(stage.b.chunks[share], maps.b, corner.col + share, slice * tile_k, full,
                      cluster);
      }
    }
  }
  // Stay until the ring is empty: a block must outlive its neighbour's arrivals at its barriers.
  for (int i = 0; i < Config::stages; ++i, at.advance()) wait_until_empty();
}

// A warp's finished rows, rounded to halves, which leave for c in boxes of 16 x 64.
template <class Config>
struct Outbox {
  static constexpr int box_count = Config::tile_n / 64;

  Tile<16>* buffers;
  const CUtensorMap& map;
  uint32_t pairs[Config::tile_n / 4] = {};
  Corner corner = {};
  bool filled = false;

  __device__ void fill(const float (&sums)[Config::tile_n / 2], Corner where) {
#pragma unroll
    for (int i = 0; i < Config::tile_n / 4; ++i) {
      asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pairs[i]) : "f"(sums[2 * i]), "f"(sums[2 * i + 1]));
    }
    corner = where;
    filled = true;
  }

  __device__ void send(int box) {
    const int lane = threadIdx.x % 32;
    Tile<16>& buffer = buffers[box % Config::boxes];
    if (lane == 0) wait_for_stores<Config::boxes - 1>();  // the last store from this buffer
    __syncwarp();
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      store_matrices(buffer.chunk(lane % 16, 2 * i + lane / 16), &pairs[16 * box + 4 * i]);
    }
    fence_for_tma();
    __syncwarp();
    if (lane == 0) store_box(map, corner.row, corner.col + 64 * box, &buffer);
  }

  __device__ void send_all() {
#pragma unroll
    for (int box = 0; box < box_count; ++box) send(box);
  }

  static_assert(box_count % Config::boxes == 0, "buffers must be used strictly in turn");
};

template <class Config>
__device__ void consume(Ring<Config>& ring, const TensorMaps& maps, const ladder::Matrix<half>& c,
                        TileOrder order, int slices, int warp) {
  constexpr int cluster = Config::cluster;
  const int rank = blockIdx.x % cluster, lane = threadIdx.x % 32;
  // Every producer that writes to this stage must hear that the warp has done with it.
  const auto release = [&](int slot) {
    if constexpr (cluster == 1) {
      if (lane == 0) ring.empty[slot].arrive();
    } else {
      if (lane < cluster) arrive_in_block(ring.empty[slot], lane);
    }
  };
  float sums[Config::tile_n / 2] = {};
  Outbox<Config> outbox{ring.boxes[warp], maps.c};
  Cursor<Config::stages> at;
  int previous_slot = 0;

  const auto multiply_slice = [&](int slice) {
    ring.full[at.slot].wait(at.parity);
    start_multiplying(sums, ring.stages[at.slot], warp / 4, /*add=*/slice > 0);
    if constexpr (Config::keep_in_flight) {
      wait_for_wgmmas<1>();  // the slice before is done, and this one keeps the Tensor Cores busy
      if (slice > 0) release(previous_slot);
      previous_slot = at.slot;
    } else {
      wait_for_wgmmas<0>();
      release(at.slot);
    }
    at.advance();
  };

  for (int tile = blockIdx.x / cluster; tile < order.count(); tile += gridDim.x / cluster) {
    Corner corner = order.corner(tile);
    corner.row += rank * hopper_tile_m + 16 * warp;
    int slice = 0;
    if constexpr (Config::epilogue == Epilogue::deferred) {
      // One box of the tile before leaves behind each of this tile's first slices.
#pragma unroll
      for (int box = 0; box < Outbox<Config>::box_count; ++box) {
        if (slice < slices) multiply_slice(slice++);
        if (outbox.filled) outbox.send(box);
      }
    }
#pragma unroll 1
    for (; slice < slices; ++slice) multiply_slice(slice);
    wait_for_sums(sums);
    if constexpr (Config::keep_in_flight) release(previous_slot);

    if constexpr (Config::epilogue == Epilogue::direct) {
      store_directly(c, corner, sums);
    } else {
      outbox.fill(sums, corner);
      if constexpr (Config::epilogue == Epilogue::staged) outbox.send_all();
    }
  }
  if constexpr (Config::epilogue == Epilogue::deferred) outbox.send_all();
  if (lane == 0) wait_for_stores<0>();  // shared memory must outlive the stores that read it
}

#endif  // __CUDA_ARCH_FEAT_SM90_ALL

// The first step: fetch a stage, wait for it, multiply, wait for that. Nothing overlaps.
template <int tile_n>
__global__ void __launch_bounds__(consumers* warpgroup_threads)
    multiply_in_turns(const LADDER_IN_PLACE TensorMaps maps, ladder::Matrix<half> c,
                      TileOrder order, int slices) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ char shared_bytes[];
  auto& stage = aligned_shared_memory<Stage<hopper_tile_m, tile_n>>(shared_bytes);
  __shared__ Barrier landed;
  if (threadIdx.x == 0) {
    landed.init(/*arrivals=*/1);
    fence_for_tma();
  }
  __syncthreads();

  const Corner corner = order.corner(blockIdx.x);
  const int warp = threadIdx.x / 32;
  float sums[tile_n / 2] = {};
  for (int slice = 0; slice < slices; ++slice) {
    if (threadIdx.x == 0) {
      landed.arrive_expecting(sizeof(stage));
      load_box(&stage.a, maps.a, corner.row, slice * tile_k, landed);
      load_box(&stage.b, maps.b, corner.col, slice * tile_k, landed);
    }
    landed.wait(slice % 2);
    __syncwarp();
    start_multiplying(sums, stage, warp / 4, /*add=*/slice > 0);
    wait_for_sums(sums);
    __syncthreads();  // the next copy overwrites the stage
  }
  store_directly(c, {corner.row + 16 * warp, corner.col}, sums);
#endif
}

// Every later step: two warpgroups only multiply, and a third only fetches.
template <class Config>
__global__ void __launch_bounds__((consumers + 1) * warpgroup_threads, 1)
    multiply_with_roles(const LADDER_IN_PLACE TensorMaps maps, ladder::Matrix<half> c,
                        TileOrder order, int slices) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ char shared_bytes[];
  auto& ring = aligned_shared_memory<Ring<Config>>(shared_bytes);
  if (threadIdx.x == 0) {
    for (int slot = 0; slot < Config::stages; ++slot) {
      ring.full[slot].init(/*arrivals=*/1);
      ring.empty[slot].init(/*arrivals=*/consumer_warps * Config::cluster);
    }
    fence_for_tma();
  }
  Config::cluster > 1 ? sync_cluster() : __syncthreads();

  // The shuffle shows the compiler that all lanes agree, so it can keep one copy for the warp.
  const int warp = __shfl_sync(0xffffffff, threadIdx.x / 32, 0);
  // All three start with 168 registers a thread, and 232 + 232 + 40 is the same in total.
  if (warp >= consumer_warps) {
    shrink_registers_to<40>();
    if (threadIdx.x == 32 * consumer_warps) produce(ring, maps, order, slices);
  } else {
    grow_registers_to<232>();
    consume(ring, maps, c, order, slices, warp);
  }
#endif
}

template <int tile_n>
ladder::Action prepare_in_turns(const ladder::Gpu& gpu, const ladder::HalfProduct& product) {
  require_wgmma(gpu);
  constexpr size_t bytes = sizeof(Stage<hopper_tile_m, tile_n>) + swizzle_period;
  ladder::allow_shared_bytes(gpu, multiply_in_turns<tile_n>, bytes);
  const TensorMaps maps{tensor_map(product.a, hopper_tile_m), tensor_map(product.b, tile_n), {}};
  const TileOrder order(product.c, hopper_tile_m, tile_n, /*band_tiles=*/1);
  return [=] {
    multiply_in_turns<tile_n><<<order.count(), consumers * warpgroup_threads, bytes>>>(
        maps, product.c, order, tiles_in(product.a.cols, tile_k));
  };
}

// The size of a cluster is an attribute of the launch, which <<< >>> has no place for.
template <class Config>
cudaLaunchConfig_t launch_of(int clusters, cudaLaunchAttribute& attribute) {
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {Config::cluster, 1, 1};
  cudaLaunchConfig_t launch{};
  launch.gridDim = clusters * Config::cluster;
  launch.blockDim = (consumers + 1) * warpgroup_threads;
  launch.dynamicSmemBytes = sizeof(Ring<Config>) + swizzle_period;
  launch.attrs = &attribute;
  launch.numAttrs = Config::cluster > 1 ? 1 : 0;
  return launch;
}

template <class Config>
ladder::Action prepare_with_roles(const ladder::Gpu& gpu, const ladder::HalfProduct& product) {
  require_wgmma(gpu);
  const auto kernel = multiply_with_roles<Config>;
  ladder::allow_shared_bytes(gpu, kernel, sizeof(Ring<Config>) + swizzle_period);
  const TensorMaps maps{tensor_map(product.a, hopper_tile_m),
                        tensor_map(product.b, Config::tile_n / Config::cluster),
                        tensor_map(product.c, 16)};
  // The order counts a cluster's tiles as one tall tile.
  const int height = hopper_tile_m * Config::cluster;
  const TileOrder order(product.c, height, Config::tile_n, std::max(1, Config::band_rows / height));

  int clusters = order.count();
  if constexpr (Config::persistent) {
    int resident = gpu.multiprocessors();
    if constexpr (Config::cluster > 1) {
      cudaLaunchAttribute attribute{};
      const cudaLaunchConfig_t launch = launch_of<Config>(clusters, attribute);
      CUDA_CHECK(cudaOccupancyMaxActiveClusters(&resident, kernel, &launch));
      ladder::require(resident > 0, "this GPU has no room for a cluster");
    }
    // 512 tiles take 4 rounds on 132 blocks and also on 128, whose rounds are neat patches of c.
    const int rounds = tiles_in(order.count(), resident);
    clusters = tiles_in(order.count(), rounds);
  }
  return [=] {
    cudaLaunchAttribute attribute{};
    const cudaLaunchConfig_t launch = launch_of<Config>(clusters, attribute);
    CUDA_CHECK(cudaLaunchKernelEx(&launch, kernel, maps, product.c, order,
                                  tiles_in(product.a.cols, tile_k)));
  };
}
