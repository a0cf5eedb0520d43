// The blocks of a cluster, which run together and can reach one another's shared memory.
#pragma once

#include "block_and_grid.h"

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#define _CG_HAS_CLUSTER_GROUP

namespace cooperative_groups {

class cluster_group : public thread_group {
 public:
  struct arrival_token {};

  static CUDASIM_INTRINSIC arrival_token barrier_arrive() {
    __cluster_barrier_arrive();
    return {};
  }
  static CUDASIM_INTRINSIC void barrier_wait(arrival_token&& = {}) { __cluster_barrier_wait(); }
  static CUDASIM_INTRINSIC void sync() { barrier_wait(barrier_arrive()); }

  static CUDASIM_INTRINSIC unsigned thread_rank() {
    return block_rank() * cudasim::threads_in_block() + cudasim::rank_in_block();
  }
  static CUDASIM_INTRINSIC unsigned num_threads() {
    return num_blocks() * cudasim::threads_in_block();
  }
  static CUDASIM_INTRINSIC unsigned size() { return num_threads(); }
  static CUDASIM_INTRINSIC dim3 thread_index() { return cudasim::thread_within(block_index()); }
  static CUDASIM_INTRINSIC dim3 dim_threads() { return cudasim::threads_of(dim_blocks()); }

  static CUDASIM_INTRINSIC unsigned block_rank() { return cudasim::rank_in_cluster(); }
  static CUDASIM_INTRINSIC unsigned num_blocks() { return cudasim::blocks_in_cluster(); }
  static CUDASIM_INTRINSIC dim3 block_index() { return cudasim::index_in_cluster(); }
  static CUDASIM_INTRINSIC dim3 dim_blocks() { return cudasim::cluster_size(); }

  template <class T>
  static CUDASIM_INTRINSIC T* map_shared_rank(T* pointer, int rank) {
    return static_cast<T*>(
        __cluster_map_shared_rank(const_cast<const std::remove_cv_t<T>*>(pointer), rank));
  }
  static CUDASIM_INTRINSIC unsigned query_shared_rank(const void* pointer) {
    return __cluster_query_shared_rank(pointer);
  }

 private:
  CUDASIM_INTRINSIC cluster_group() : thread_group(Extent::cluster) {}
  friend __device__ cluster_group this_cluster();
};

CUDASIM_INTRINSIC cluster_group this_cluster() { return {}; }

}  // namespace cooperative_groups
#endif
