// Lesson 28's last kernel, with more widths of tile, following a Schedule. Where that says "block",
// read "cluster".
#pragma once

#include <cstdint>

#include "../../6_special_topics/28_async_copy_pipeline/hopper_tuned.cuh"
#include "stream_k.cuh"

template <class T>
__device__ void produce_pieces(TunedRing<T>& ring, const TensorMaps& maps,
                               const Schedule& schedule) {
  Cursor<T::stages> at;
  Pieces pieces(schedule, blockIdx.x / T::cluster);
  for (Piece piece{}; pieces.next(schedule, piece);) {
    const Corner corner = schedule.order.corner(piece.tile);
    for (int slice = piece.first; slice < piece.end; ++slice, at.advance()) {
      ring.empty[at.slot].wait(at.parity ^ 1);
      ring.fill(at.slot, maps, corner, slice);
    }
  }
  for (int i = 0; i < T::stages; ++i, at.advance()) ring.empty[at.slot].wait(at.parity ^ 1);
}

template <class T>
__device__ void consume_pieces(TunedRing<T>& ring, const CUtensorMap& c_map, const Matrix<half>& c,
                               const Schedule& schedule, float* workspace, int warp) {
  const int block = blockIdx.x / T::cluster, top = blockIdx.x % T::cluster * 128 + 16 * warp;
  Consumer<T> consumer{ring, c_map, warp};
  Pieces pieces(schedule, block);
  for (Piece piece{}; pieces.next(schedule, piece);) {
    consumer.multiply(piece.end - piece.first);
    const Corner corner = schedule.order.corner(piece.tile);
    if (piece.tile < schedule.whole) {
      consumer.keep_for({corner.row + top, corner.col});
    } else {
      const int slot = schedule.slot_of(piece.tile, block);
      store_sums(schedule.sums_in(workspace, slot, c, corner), {top, 0}, consumer.sums);
    }
  }
  consumer.finish();
}

template <class T>
__global__ void __launch_bounds__(384, 1)
    multiply_on_hopper(const LADDER_IN_PLACE TensorMaps maps, Matrix<half> c, Schedule schedule,
                       float* workspace) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  auto& ring = aligned_shared_memory<TunedRing<T>>();
  if (threadIdx.x == 0) ring.init();
  if (threadIdx.x == 256) prefetch(maps);
  let_next_kernel_start();
  T::cluster > 1 ? sync_cluster() : __syncthreads();

  const int warp = __shfl_sync(0xffffffff, threadIdx.x / 32, 0);
  if (warp >= 8) {
    shrink_registers_to<40>();
    if (threadIdx.x == 256) produce_pieces(ring, maps, schedule);
  } else {
    grow_registers_to<232>();
    consume_pieces(ring, maps.c, c, schedule, workspace, warp);
  }
#endif
}

template <class T>
int wave_on_hopper(const ladder::Gpu& gpu) {
  const ClusterLaunch launch(T::cluster, 384, sizeof(TunedRing<T>) + swizzle_period);
  gpu.allow_shared_bytes(multiply_on_hopper<T>, launch.dynamicSmemBytes);
  return launch.resident_clusters(multiply_on_hopper<T>);
}

template <class T>
void launch_on_hopper(const ladder::Gpu& gpu, const HalfProduct& product, const Schedule& schedule,
                      float* workspace) {
  ClusterLaunch launch(T::cluster, 384, sizeof(TunedRing<T>) + swizzle_period);
  launch.gridDim = T::cluster * schedule.blocks;
  if (T::cluster == 1) launch.numAttrs = 0;
  CUDA_CHECK(cudaLaunchKernelEx(&launch, multiply_on_hopper<T>, maps_of<T>(product), product.c,
                                schedule, workspace));
  launch_fix_up(gpu, product.c, schedule, workspace);
}
