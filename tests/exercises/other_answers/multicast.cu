// The blocks of a cluster lie side by side, and the first fetches the whole tile of a for both.
#include "small_tiles/tma.cuh"
#include "small_tiles/wgmma.cuh"

__device__ void meet() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

__device__ void share(uint4 (*tiles)[256], const Maps& maps, int slice, uint64_t* full) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 8192;" ::"r"(offset(full))
               : "memory");
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, "
      "%3}], [%4];" ::"r"(offset(tiles[1])),
      "l"(maps.of + 1), "r"(32 * slice), "r"(64 * blockIdx.y), "r"(offset(full))
      : "memory");
  if (blockIdx.y % 2) return;
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::"
      "cluster [%0], [%1, {%2, %3}], [%4], 3;" ::"r"(offset(tiles[0])),
      "l"(maps.of), "r"(32 * slice), "r"(64 * blockIdx.x), "r"(offset(full))
      : "memory");
}

__global__ void product(const __grid_constant__ Maps maps, half* c, int n, int slices) {
  __shared__ __align__(1024) uint4 tiles[2][2][256];
  __shared__ uint64_t full[2], empty[2];
  if (threadIdx.x < 2) {
    init(full + threadIdx.x, 1);
    init(empty + threadIdx.x, 8);
  }
  meet();
  for (int i = 0; i < slices && threadIdx.x == 0; ++i) {
    await(empty + i % 2, i / 2 + 1);  // a new barrier says that an odd phase has ended
    share(tiles[i % 2], maps, i, full + i % 2);
  }
  if (const int thread = int(threadIdx.x) - 128; thread >= 0) {
    float d[32] = {};
    for (int i = 0; i < slices; ++i) {
      await(full + i % 2, i / 2);
      accumulate(d, tiles[i % 2][0], tiles[i % 2][1]);
      if (thread % 32 < 2) {
        asm volatile(
            "{ .reg .b32 at; mapa.shared::cluster.u32 at, %0, %1; "
            "mbarrier.arrive.shared::cluster.b64 _, [at]; }" ::"r"(offset(empty + i % 2)),
            "r"(thread % 32)
            : "memory");
      }
    }
    store(d, c, n, thread);
  }
  meet();
}

void solve(const half* a, const half* b, half* c, int m, int n, int k) {
  cudaLaunchAttribute pair{};
  pair.id = cudaLaunchAttributeClusterDimension;
  pair.val.clusterDim = {1, 2, 1};
  const cudaLaunchConfig_t launch{dim3(m / 64, n / 64), dim3(256), 0, nullptr, &pair, 1};
  cudaLaunchKernelEx(&launch, product, maps_of(a, b, m, n, k), c, n, k / 32);
}
