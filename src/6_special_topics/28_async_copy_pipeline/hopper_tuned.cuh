// The last kernel, with a configuration. A finished tile waits in registers, and leaves during the
// first slices of the next. The blocks of a cluster lie one above the other, and share b's copies.
#pragma once

#include <cstdint>

#include "cluster.cuh"
#include "hopper_overlap.cuh"

template <int tile_width, int stage_count, int cluster_blocks>
struct Tuning {
  static constexpr int width = tile_width, stages = stage_count, cluster = cluster_blocks;
};

struct TensorMaps {
  CUtensorMap a, b, c;
};

template <class T>
TensorMaps maps_of(const HalfProduct& product) {
  return {tensor_map(product.a, 128), tensor_map(product.b, T::width / T::cluster),
          tensor_map(product.c, 16)};
}

// True in one lane of the warp. Unlike `lane == 0`, it tells the compiler so, which spares each TMA
// instruction a loop over the lanes that might be running it.
__device__ inline bool is_elected() {
  int elected;
  asm volatile(
      "{ .reg .pred elected;\n"
      "  elect.sync _|elected, 0xffffffff;\n"
      "  selp.b32 %0, 1, 0, elected; }"
      : "=r"(elected));
  return elected;
}

// The TMA must fetch a map before its first box, which would otherwise wait for it.
__device__ inline void prefetch(const TensorMaps& maps) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&maps.a));
  asm volatile("prefetch.tensormap [%0];" ::"l"(&maps.b));
  asm volatile("prefetch.tensormap [%0];" ::"l"(&maps.c));
}

template <class T>
struct TunedRing {
  Stage<128, T::width> stages[T::stages];
  Tile<16> buffers[8][2];
  Barrier full[T::stages], empty[T::stages];

  __device__ void init() {
    for (int slot = 0; slot < T::stages; ++slot) {
      full[slot].init(/*arrivals=*/1);
      empty[slot].init(/*arrivals=*/8 * T::cluster);
    }
    fence_for_tma();
  }

  // Each block fetches its own rows of a, and a share of b for the whole cluster.
  __device__ void fill(int slot, const TensorMaps& maps, Corner corner, int slice) {
    const int rank = blockIdx.x % T::cluster, share = rank * (T::width / T::cluster);
    full[slot].arrive_expecting(sizeof(stages[slot]));
    load_box(&stages[slot].a, maps.a, {corner.row + 128 * rank, 64 * slice}, full[slot]);
    if constexpr (T::cluster == 1) {
      load_box(&stages[slot].b, maps.b, {corner.col, 64 * slice}, full[slot]);
    } else {
      multicast_box(stages[slot].b.chunks[share], maps.b, {corner.col + share, 64 * slice},
                    full[slot], /*receivers=*/(1 << T::cluster) - 1);
    }
  }

  // Every producer that writes to this stage must hear that the warp has done with it.
  __device__ void release(int slot) {
    const int lane = threadIdx.x % 32;
    if constexpr (T::cluster == 1) {
      if (lane == 0) empty[slot].arrive();
    } else {
      if (lane < T::cluster) arrive_in_block(empty[slot], lane);
    }
  }
};

template <class T>
__device__ void produce(TunedRing<T>& ring, const TensorMaps& maps, TileOrder order, int slices) {
  Cursor<T::stages> at;
  for (int tile = blockIdx.x / T::cluster; tile < order.count(); tile += gridDim.x / T::cluster) {
    const Corner corner = order.corner(tile);
    for (int slice = 0; slice < slices; ++slice, at.advance()) {
      ring.empty[at.slot].wait(at.parity ^ 1);
      ring.fill(at.slot, maps, corner, slice);
    }
  }
  // Stay until the ring is empty: a block must outlive its neighbour's arrivals at its barriers.
  for (int i = 0; i < T::stages; ++i, at.advance()) ring.empty[at.slot].wait(at.parity ^ 1);
}

// One warp's share of the multiplying.
template <class T, class Ring>
struct Consumer {
  static constexpr int boxes = T::width / 64;

  Ring& ring;
  const CUtensorMap& c_map;
  int warp;

  float sums[T::width / 2] = {};
  uint32_t kept[T::width / 4] = {};  // the tile before, rounded to halves
  Corner destination = {};
  bool is_keeping = false;
  Cursor<T::stages> at = {};
  unsigned previous_slot = 0, boxes_sent = 0;

  // A box of the tile before leaves behind each of this tile's first slices.
  __device__ void multiply(int slices) {
    int slice = 0;
#pragma unroll
    for (int box = 0; box < boxes; ++box) {
      if (slice < slices) multiply_slice(slice++);
      if (is_keeping) send(box);
    }
    is_keeping = false;
#pragma unroll 1
    for (; slice < slices; ++slice) multiply_slice(slice);
    wait_for_sums(sums);
    ring.release(previous_slot);
  }

  __device__ void keep_for(Corner corner) {
#pragma unroll
    for (int i = 0; i < T::width / 4; ++i) kept[i] = pack_halves(sums[2 * i], sums[2 * i + 1]);
    destination = corner;
    is_keeping = true;
  }

  __device__ void flush() {
#pragma unroll
    for (int box = 0; box < boxes; ++box) {
      if (is_keeping) send(box);
    }
    is_keeping = false;
    wait_for_stores<0>();
  }

  __device__ void multiply_slice(int slice) {
    ring.full[at.slot].wait(at.parity);
    start_multiplying(sums, ring.stages[at.slot], warp, /*add=*/slice > 0);
    wait_for_wgmmas<1>();
    if (slice > 0) ring.release(previous_slot);
    previous_slot = at.slot;
    at.advance();
  }

  __device__ void send(int box) {
    constexpr int buffers = sizeof(ring.buffers[0]) / sizeof(Tile<16>);
    send_box<buffers>(&kept[16 * box], ring.buffers[warp][boxes_sent++ % buffers], c_map,
                      {destination.row, destination.col + 64 * box});
  }
};

template <class T>
__device__ void consume(TunedRing<T>& ring, const CUtensorMap& c_map, TileOrder order, int slices,
                        int warp) {
  const int top = blockIdx.x % T::cluster * 128 + 16 * warp;
  Consumer<T, TunedRing<T>> consumer{ring, c_map, warp};
  for (int tile = blockIdx.x / T::cluster; tile < order.count(); tile += gridDim.x / T::cluster) {
    consumer.multiply(slices);
    const Corner corner = order.corner(tile);
    consumer.keep_for({corner.row + top, corner.col});
  }
  consumer.flush();
}

// The producer now has a whole warpgroup, because only a warpgroup can hand its registers over.
template <class T>
__global__ void __launch_bounds__(384, 1)
    multiply_tuned(const LADDER_IN_PLACE TensorMaps maps, TileOrder order, int slices) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  auto& ring = aligned_shared_memory<TunedRing<T>>();
  if (threadIdx.x == 0) ring.init();
  if (threadIdx.x == 256) prefetch(maps);
  T::cluster > 1 ? sync_cluster() : __syncthreads();

  // The shuffle shows the compiler that all lanes agree, so it can keep one copy for the warp.
  const int warp = __shfl_sync(0xffffffff, threadIdx.x / 32, 0);
  // All three start with 168 registers a thread, and 232 + 232 + 40 is the same in total.
  if (warp >= 8) {
    shrink_registers_to<40>();
    if (warp == 8 && is_elected()) produce(ring, maps, order, slices);
  } else {
    grow_registers_to<232>();
    consume(ring, maps.c, order, slices, warp);
  }
#endif
}

template <class T>
void launch_tuned(const ladder::Gpu& gpu, const HalfProduct& product) {
  require_wgmma(gpu);
  const auto kernel = multiply_tuned<T>;
  ClusterLaunch launch(T::cluster, 384, sizeof(TunedRing<T>) + swizzle_period);
  gpu.allow_shared_bytes(kernel, launch.dynamicSmemBytes);
  static const int resident = launch.resident_clusters(kernel);
  ladder::require(resident > 0, "this GPU has no room for a cluster");

  // The order counts a cluster's tiles as one tall tile.
  const TileOrder order(product.c, 128 * T::cluster, T::width, /*band_tiles=*/16 / T::cluster);
  launch.gridDim = T::cluster * order.persistent_blocks(resident);
  CUDA_CHECK(cudaLaunchKernelEx(&launch, kernel, maps_of<T>(product), order,
                                tiles_in(product.a.cols, 64)));
}
