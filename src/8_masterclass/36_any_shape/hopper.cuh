// Lesson 28's last kernel with more kinds of tile, following a Schedule. Where that says "block",
// read "cluster".
#pragma once

#include <algorithm>
#include <cstdint>

#include "../../6_special_topics/28_async_copy_pipeline/hopper_tuned.cuh"
#include "stream_k.cuh"

// A block's tile, and how a cluster's blocks lie. Those in a row share a, and those in a column b.
template <int tile_height, int tile_width, int blocks_down, int blocks_across>
struct Tiling {
  static constexpr int height = tile_height, width = tile_width;
  static constexpr int down = blocks_down, across = blocks_across, cluster = down * across;
  static constexpr int warps = height / 16, threads = 32 * warps + warpgroup_threads;
  static constexpr int buffers = height == 192 ? 1 : 2;  // a warp's, for the epilogue
  static constexpr int room = 226 * 1024 - buffers * warps * int(sizeof(Tile<16>));
  static constexpr int stages = std::min(8, room / int(sizeof(Stage<height, width>)));

  __device__ static int row() { return blockIdx.x % cluster / across; }
  __device__ static int col() { return blockIdx.x % across; }
};

template <class T>
struct SharedRing {
  Stage<T::height, T::width> stages[T::stages];
  Tile<16> buffers[T::warps][T::buffers];
  Barrier full[T::stages], empty[T::stages];

  __device__ void init(int slot) {
    full[slot].init(/*arrivals=*/1);
    empty[slot].init(/*arrivals=*/T::warps * T::cluster);
    fence_for_tma();
  }

  // `corner` is that of the cluster's tile.
  __device__ void fill(int slot, const TensorMaps& maps, Corner corner, int slice) {
    constexpr int first_row = (1 << T::across) - 1, first_col = ((1 << T::cluster) - 1) / first_row;
    full[slot].arrive_expecting(sizeof(stages[slot]));
    fetch_share<T::across>(stages[slot].a, maps.a, {corner.row + T::row() * T::height, 64 * slice},
                           full[slot], T::col(), first_row << (T::row() * T::across));
    fetch_share<T::down>(stages[slot].b, maps.b, {corner.col + T::col() * T::width, 64 * slice},
                         full[slot], T::row(), first_col << T::col());
  }

  __device__ void release(int slot) {
    const int lane = threadIdx.x % 32;
    if (lane < T::cluster)
      T::cluster == 1 ? empty[slot].arrive() : arrive_in_block(empty[slot], lane);
  }

  // Each of the blocks that need a tile fetches one share of it, for them all.
  template <int shares, int rows>
  __device__ static void fetch_share(Tile<rows>& tile, const CUtensorMap& map, BoxCorner from,
                                     Barrier& landed, int share, uint16_t receivers) {
    if constexpr (shares == 1) {
      load_box(&tile, map, from, landed);
    } else {
      const int first = share * (rows / shares);
      multicast_box(tile.chunks[first], map, {from.row + first, from.col}, landed, receivers);
    }
  }
};

template <class T>
__device__ void produce_pieces(SharedRing<T>& ring, const TensorMaps& maps,
                               const Schedule& schedule, Pieces pieces) {
  Cursor<T::stages> at;
  for (Piece piece{}; pieces.next(schedule, piece);) {
    const Corner corner = schedule.order.corner(piece.tile);
    for (int slice = piece.first; slice < piece.end; ++slice, at.advance()) {
      ring.empty[at.slot].wait(at.parity ^ 1);
      ring.fill(at.slot, maps, corner, slice);
    }
  }
  if constexpr (T::cluster > 1) {
    for (int i = 0; i < T::stages; ++i, at.advance()) ring.empty[at.slot].wait(at.parity ^ 1);
  }
}

template <class T>
__device__ void consume_pieces(SharedRing<T>& ring, const CUtensorMap& c_map, const Matrix<half>& c,
                               const Schedule& schedule, Pieces pieces, float4* workspace,
                               int warp) {
  const Corner own{T::row() * T::height + 16 * warp, T::col() * T::width};
  Consumer<T, SharedRing<T>> consumer{ring, c_map, warp};
  for (Piece piece{}; pieces.next(schedule, piece);) {
    const Corner corner = schedule.order.corner(piece.tile);
    consumer.multiply(piece.end - piece.first);
    if (piece.tile >= schedule.whole) {
      const int slot = schedule.slot_of(piece.tile, blockIdx.x / T::cluster);
      store_sums(Slot(workspace, schedule, slot, c, corner), own, consumer.sums);
    } else {
      consumer.keep_for({corner.row + own.row, corner.col + own.col});
      // Three warpgroups have too few registers to keep one tile while they multiply the next.
      if constexpr (T::height == 192) consumer.flush();
    }
  }
  consumer.flush();
}

template <class T>
__global__ void __launch_bounds__(T::threads, 1)
    multiply_on_hopper(const LADDER_IN_PLACE TensorMaps maps, Matrix<half> c, Schedule schedule,
                       float4* workspace) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  // The compiler would work this address out again for every slice, which a small tile notices.
  // After a shuffle it cannot.
  const uint32_t address = shared_address(&aligned_shared_memory<SharedRing<T>>());
  auto& ring =
      *static_cast<SharedRing<T>*>(__cvta_shared_to_generic(__shfl_sync(0xffffffff, address, 0)));
  if (threadIdx.x == 32 * T::warps) prefetch(maps);
  if (threadIdx.x < T::stages) ring.init(threadIdx.x);
  let_next_kernel_start();
  const Pieces pieces(schedule, blockIdx.x / T::cluster);
  T::cluster > 1 ? sync_cluster() : __syncthreads();

  // A small tile has registers to spare, which leaves room for the fix-up's blocks beside it.
  constexpr bool needs_registers = T::height * T::width > 128 * 128;
  const int warp = __shfl_sync(0xffffffff, threadIdx.x / 32, 0);
  if (warp >= T::warps) {
    if constexpr (needs_registers) shrink_registers_to<T::height == 192 ? 32 : 40>();
    if (warp == T::warps && is_elected()) produce_pieces(ring, maps, schedule, pieces);
  } else {
    if constexpr (needs_registers) grow_registers_to<T::height == 192 ? 160 : 232>();
    consume_pieces(ring, maps.c, c, schedule, pieces, workspace, warp);
  }
#endif
}

template <class T>
int wave_on_hopper(const ladder::Gpu& gpu) {
  const ClusterLaunch launch(T::cluster, T::threads, sizeof(SharedRing<T>) + swizzle_period);
  gpu.allow_shared_bytes(multiply_on_hopper<T>, launch.dynamicSmemBytes);
  return launch.resident_clusters(multiply_on_hopper<T>);
}

template <class T>
void launch_on_hopper(const ladder::Gpu& gpu, const HalfProduct& product, const Schedule& schedule,
                      float4* workspace) {
  ClusterLaunch launch(T::cluster, T::threads, sizeof(SharedRing<T>) + swizzle_period);
  launch.gridDim = T::cluster * schedule.blocks;
  if (T::cluster == 1) launch.numAttrs = 0;
  const TensorMaps maps{tensor_map(product.a, T::height / T::across),
                        tensor_map(product.b, T::width / T::down), tensor_map(product.c, 16)};
  CUDA_CHECK(
      cudaLaunchKernelEx(&launch, multiply_on_hopper<T>, maps, product.c, schedule, workspace));
  launch_fix_up(gpu, product.c, schedule, workspace);
}
