// The group that can stand for any other, a block, and the grid.
#pragma once

#include "../../cuda_runtime.h"

extern "C" __device__ void __cudasim_grid_sync();
extern "C" __device__ int __cudasim_is_cooperative();

#define CUDASIM_SPECIAL_REGISTER(function, name)      \
  CUDASIM_INTRINSIC unsigned function() {             \
    unsigned value;                                   \
    __asm__("mov.u32 %0, %%" name ";" : "=r"(value)); \
    return value;                                     \
  }
#define CUDASIM_SPECIAL_VECTOR(function, name)      \
  CUDASIM_SPECIAL_REGISTER(function##_x, name ".x") \
  CUDASIM_SPECIAL_REGISTER(function##_y, name ".y") \
  CUDASIM_SPECIAL_REGISTER(function##_z, name ".z") \
  CUDASIM_INTRINSIC dim3 function() { return {function##_x(), function##_y(), function##_z()}; }

namespace cudasim {

CUDASIM_SPECIAL_REGISTER(own_lane, "laneid")
CUDASIM_SPECIAL_REGISTER(earlier_lanes, "lanemask_lt")
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
CUDASIM_SPECIAL_REGISTER(rank_in_cluster, "cluster_ctarank")
CUDASIM_SPECIAL_REGISTER(blocks_in_cluster, "cluster_nctarank")
CUDASIM_SPECIAL_VECTOR(index_in_cluster, "cluster_ctaid")
CUDASIM_SPECIAL_VECTOR(cluster_size, "cluster_nctaid")
CUDASIM_SPECIAL_VECTOR(index_of_cluster, "clusterid")
CUDASIM_SPECIAL_VECTOR(clusters_in_grid, "nclusterid")
#endif

template <class Count>
CUDASIM_INTRINSIC Count volume_of(dim3 size) {
  return Count{size.x} * size.y * size.z;
}
template <class Count>
CUDASIM_INTRINSIC Count rank_within(dim3 size, dim3 index) {
  return (Count{index.z} * size.y + index.y) * size.x + index.x;
}

// The size in threads of so many blocks, and the caller's index there, given that of its block.
CUDASIM_INTRINSIC dim3 threads_of(dim3 blocks) {
  return {blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z};
}
CUDASIM_INTRINSIC dim3 thread_within(dim3 block) {
  const dim3 first = threads_of(block);
  return {first.x + threadIdx.x, first.y + threadIdx.y, first.z + threadIdx.z};
}

CUDASIM_INTRINSIC unsigned rank_in_block() { return rank_within<unsigned>(blockDim, threadIdx); }
CUDASIM_INTRINSIC unsigned threads_in_block() { return volume_of<unsigned>(blockDim); }

// How many of these lanes come before the caller's.
CUDASIM_INTRINSIC unsigned rank_among(unsigned lanes) {
  return __builtin_popcount(lanes & earlier_lanes());
}

}  // namespace cudasim

#undef CUDASIM_SPECIAL_VECTOR
#undef CUDASIM_SPECIAL_REGISTER

namespace cooperative_groups {

class thread_group {
 public:
  CUDASIM_INTRINSIC void sync() const {
    if (extent_ == Extent::lanes) return __syncwarp(lanes_);
    if (extent_ == Extent::block) return __barrier_sync(0);
#if __CUDA_ARCH__ >= 900
    if (extent_ == Extent::cluster) return __cluster_barrier_arrive(), __cluster_barrier_wait();
#endif
    __cudasim_grid_sync();
  }

  CUDASIM_INTRINSIC unsigned long long thread_rank() const {
    if (extent_ == Extent::lanes) return cudasim::rank_among(lanes_);
    return own_block() * cudasim::threads_in_block() + cudasim::rank_in_block();
  }

  CUDASIM_INTRINSIC unsigned long long num_threads() const {
    if (extent_ == Extent::lanes) return __builtin_popcount(lanes_);
    return blocks() * cudasim::threads_in_block();
  }
  CUDASIM_INTRINSIC unsigned long long size() const { return num_threads(); }

  // The group's threads in the caller's warp, as a mask. CUDA keeps this private.
  CUDASIM_INTRINSIC unsigned lanes() const { return lanes_; }

 protected:
  enum class Extent { lanes, block, cluster, grid };
  CUDASIM_INTRINSIC explicit thread_group(Extent extent, unsigned mask = ~0u)
      : extent_(extent), lanes_(mask) {}

 private:
  CUDASIM_INTRINSIC unsigned long long own_block() const {
#if __CUDA_ARCH__ >= 900
    if (extent_ == Extent::cluster) return cudasim::rank_in_cluster();
#endif
    return extent_ == Extent::grid ? cudasim::rank_within<unsigned long long>(gridDim, blockIdx)
                                   : 0;
  }
  CUDASIM_INTRINSIC unsigned long long blocks() const {
#if __CUDA_ARCH__ >= 900
    if (extent_ == Extent::cluster) return cudasim::blocks_in_cluster();
#endif
    return extent_ == Extent::grid ? cudasim::volume_of<unsigned long long>(gridDim) : 1;
  }

  Extent extent_;
  unsigned lanes_;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  static CUDASIM_INTRINSIC void sync() { __barrier_sync(0); }
  static CUDASIM_INTRINSIC arrival_token barrier_arrive() { return {}; }
  static CUDASIM_INTRINSIC void barrier_wait(arrival_token&&) { sync(); }

  static CUDASIM_INTRINSIC unsigned thread_rank() { return cudasim::rank_in_block(); }
  static CUDASIM_INTRINSIC unsigned num_threads() { return cudasim::threads_in_block(); }
  static CUDASIM_INTRINSIC unsigned size() { return num_threads(); }
  static CUDASIM_INTRINSIC dim3 group_index() { return blockIdx; }
  static CUDASIM_INTRINSIC dim3 thread_index() { return threadIdx; }
  static CUDASIM_INTRINSIC dim3 dim_threads() { return blockDim; }
  static CUDASIM_INTRINSIC dim3 group_dim() { return blockDim; }

 private:
  CUDASIM_INTRINSIC thread_block() : thread_group(Extent::block) {}
  friend __device__ thread_block this_thread_block();
};

class grid_group : public thread_group {
  using Count = unsigned long long;

 public:
  struct arrival_token {};

  static CUDASIM_INTRINSIC bool is_valid() { return __cudasim_is_cooperative(); }
  static CUDASIM_INTRINSIC void sync() { __cudasim_grid_sync(); }
  static CUDASIM_INTRINSIC arrival_token barrier_arrive() { return {}; }
  static CUDASIM_INTRINSIC void barrier_wait(arrival_token&&) { sync(); }

  static CUDASIM_INTRINSIC Count thread_rank() {
    return block_rank() * cudasim::threads_in_block() + cudasim::rank_in_block();
  }
  static CUDASIM_INTRINSIC Count num_threads() {
    return num_blocks() * cudasim::threads_in_block();
  }
  static CUDASIM_INTRINSIC Count size() { return num_threads(); }
  static CUDASIM_INTRINSIC dim3 thread_index() { return cudasim::thread_within(blockIdx); }
  static CUDASIM_INTRINSIC dim3 dim_threads() { return cudasim::threads_of(gridDim); }

  static CUDASIM_INTRINSIC Count block_rank() {
    return cudasim::rank_within<Count>(gridDim, blockIdx);
  }
  static CUDASIM_INTRINSIC Count num_blocks() { return cudasim::volume_of<Count>(gridDim); }
  static CUDASIM_INTRINSIC dim3 block_index() { return blockIdx; }
  static CUDASIM_INTRINSIC dim3 dim_blocks() { return gridDim; }
  static CUDASIM_INTRINSIC dim3 group_dim() { return gridDim; }

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
  static CUDASIM_INTRINSIC Count cluster_rank() {
    return cudasim::rank_within<Count>(dim_clusters(), cluster_index());
  }
  static CUDASIM_INTRINSIC Count num_clusters() {
    return cudasim::volume_of<Count>(dim_clusters());
  }
  static CUDASIM_INTRINSIC dim3 cluster_index() { return cudasim::index_of_cluster(); }
  static CUDASIM_INTRINSIC dim3 dim_clusters() { return cudasim::clusters_in_grid(); }
#endif

 private:
  CUDASIM_INTRINSIC grid_group() : thread_group(Extent::grid) {}
  friend __device__ grid_group this_grid();
};

CUDASIM_INTRINSIC thread_block this_thread_block() { return {}; }
CUDASIM_INTRINSIC grid_group this_grid() { return {}; }

// Before sm_80, a program lends this to tiles of several warps. Here they bring their own.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

template <unsigned MaxBlockSize>
CUDASIM_INTRINSIC thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
  return this_thread_block();
}

}  // namespace cooperative_groups
