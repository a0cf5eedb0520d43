// Two small stages, two barriers a slice, and the C++ names for cp.async.
#include <cuda_pipeline.h>

#include "small_tiles/mma.cuh"

__global__ void product(const uint4* a, const uint4* b, half* c, int n, int chunks) {
  __shared__ uint4 as[2][256], bs[2][256];
  float d[32] = {};
  for (int next = 0; 4 * next <= chunks; ++next) {
    for (int i = threadIdx.x; i < 256 && 4 * next < chunks; i += 128) {
      const int to = place(i / 4, i % 4), from = i / 4 * chunks + 4 * next + i % 4;
      __pipeline_memcpy_async(as[next % 2] + to, a + 64 * blockIdx.x * chunks + from, 16);
      __pipeline_memcpy_async(bs[next % 2] + to, b + 64 * blockIdx.y * chunks + from, 16);
    }
    __pipeline_commit();
    if (next == 0) continue;
    __pipeline_wait_prior(1);
    __syncthreads();
    accumulate(d, as[1 - next % 2], bs[1 - next % 2]);
    __syncthreads();
  }
  store(d, c, n, threadIdx.x);
}

void solve(const half* a, const half* b, half* c, int m, int n, int k) {
  product<<<dim3(m / 64, n / 64), 128>>>(reinterpret_cast<const uint4*>(a),
                                         reinterpret_cast<const uint4*>(b), c, n, k / 8);
}
