// For the other answers of the Tensor Core and Hopper ladders. 128 threads have 64 x 64 of c, and a
// slice is 32 of k.
#pragma once

#include <cuda_fp16.h>

#include <cstdint>

__device__ unsigned offset(const void* p) { return __cvta_generic_to_shared(p); }

__device__ void store(const float* d, half* c, int n, int thread) {
  c += (64 * blockIdx.x + thread / 32 * 16 + thread % 32 / 4) * n + 64 * blockIdx.y;
  for (int i = 0; i < 32; ++i) c[i % 4 / 2 * 8 * n + i / 4 * 8 + thread % 4 * 2 + i % 2] = d[i];
}
