// The producer has the first warpgroup, and every consumer thread arrives.
#include "small_tiles/tma.cuh"
#include "small_tiles/wgmma.cuh"

__global__ void product(const __grid_constant__ Maps maps, half* c, int n, int slices) {
  __shared__ __align__(1024) uint4 tiles[2][2][256];
  __shared__ uint64_t full[2], empty[2];
  if (threadIdx.x < 2) {
    init(full + threadIdx.x, 1);
    init(empty + threadIdx.x, 128);
  }
  __syncthreads();
  for (int i = 0; i < slices && threadIdx.x == 0; ++i) {
    await(empty + i % 2, i / 2 + 1);  // a new barrier says that an odd phase has ended
    fetch(tiles[i % 2], maps, i, full + i % 2);
  }
  if (const int thread = int(threadIdx.x) - 128; thread >= 0) {
    float d[32] = {};
    for (int i = 0; i < slices; ++i) {
      await(full + i % 2, i / 2);
      accumulate(d, tiles[i % 2][0], tiles[i % 2][1]);
      asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(offset(empty + i % 2)) : "memory");
    }
    store(d, c, n, thread);
  }
}

void solve(const half* a, const half* b, half* c, int m, int n, int k) {
  product<<<dim3(m / 64, n / 64), 256>>>(maps_of(a, b, m, n, k), c, n, k / 32);
}
