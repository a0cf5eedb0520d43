// What lets the blocks of a cluster (lesson 23) share their copies. It needs sm_90.
#pragma once

#include <cstdint>

#include "tma.cuh"

// A barrier for every block of the cluster, after which all may use the mbarriers that any has
// made. Being relaxed, it orders no other write, which spares it a slow fence.
__device__ inline void sync_cluster() {
  asm volatile(
      "fence.mbarrier_init.release.cluster;\n"
      "barrier.cluster.arrive.relaxed;\n"
      "barrier.cluster.wait;" ::
          : "memory");
}

// Arrives at this barrier's twin in block `rank` of the cluster.
__device__ inline void arrive_in_block(Barrier& barrier, int rank) {
  asm volatile(
      "{ .reg .b32 twin;\n"
      "  mapa.shared::cluster.u32 twin, %0, %1;\n"
      "  mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(shared_address(&barrier)),
      "r"(rank)
      : "memory");
}

// load_box(), read once and delivered to that place and barrier in several of the cluster's
// blocks: those whose bits are set in `receivers`.
__device__ inline void multicast_box(void* to, const CUtensorMap& map, BoxCorner from,
                                     Barrier& landed, uint16_t receivers) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(shared_address(to)),
      "l"(&map), "r"(from.col), "r"(from.row), "r"(from.matrix), "r"(shared_address(&landed)),
      "h"(receivers)
      : "memory");
}

// The size of a cluster is an attribute of the launch, which <<< >>> has no place for.
struct ClusterLaunch : cudaLaunchConfig_t {
  ClusterLaunch(unsigned cluster_blocks, int threads, size_t shared_bytes) : cudaLaunchConfig_t{} {
    size.id = cudaLaunchAttributeClusterDimension;
    size.val.clusterDim = {cluster_blocks, 1, 1};
    gridDim = cluster_blocks;
    blockDim = threads;
    dynamicSmemBytes = shared_bytes;
    attrs = &size;
    numAttrs = 1;
  }
  ClusterLaunch(const ClusterLaunch&) = delete;  // it points into itself

  // A cluster's blocks must run on nearby multiprocessors, so a few of those may stay unused.
  template <class Kernel>
  int resident_clusters(Kernel* kernel) const {
    int clusters = 0;
    CUDA_CHECK(cudaOccupancyMaxActiveClusters(&clusters, kernel, this));
    return clusters;
  }

  cudaLaunchAttribute size{};
};
