// A TMA ring in static shared memory. Include one kind of accumulate() first.
#pragma once

#include "tma.cuh"

__global__ void product(const __grid_constant__ Maps maps, half* c, int n, int slices) {
  __shared__ __align__(1024) uint4 tiles[2][2][256];
  __shared__ uint64_t full[2];
  if (threadIdx.x < 2) init(full + threadIdx.x, 1);
  float d[32] = {};
  for (int next = 0; next <= slices; ++next) {
    __syncthreads();
    if (threadIdx.x == 127 && next < slices) fetch(tiles[next % 2], maps, next, full + next % 2);
    if (next == 0) continue;
    const int now = next - 1;
    await(full + now % 2, now / 2);
    accumulate(d, tiles[now % 2][0], tiles[now % 2][1]);
  }
  store(d, c, n, threadIdx.x);
}

void solve(const half* a, const half* b, half* c, int m, int n, int k) {
  product<<<dim3(m / 64, n / 64), 128>>>(maps_of(a, b, m, n, k), c, n, k / 32);
}
