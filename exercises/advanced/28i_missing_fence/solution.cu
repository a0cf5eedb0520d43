#include <cstddef>

constexpr int block_threads = 256;

// The TMA copies a run of bytes out of shared memory. This returns once it has read them all.
__device__ void store_by_tma(float* to, const float* from, int bytes) {
  const unsigned address = __cvta_generic_to_shared(from);
  asm volatile(
      "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;\n"
      "cp.async.bulk.commit_group;\n"
      "cp.async.bulk.wait_group.read 0;"
      :
      : "l"(to), "r"(address), "r"(bytes)
      : "memory");
}

// A thread lays out one point in shared memory, and the block's points leave as one copy.
__global__ void pack_points(const float* x, const float* y, const float* z, float* points, int n) {
  __shared__ __align__(16) float tile[3 * block_threads];
  const int thread = threadIdx.x, first = blockIdx.x * block_threads;
  const int count = min(block_threads, n - first);

  if (thread < count) {
    tile[3 * thread] = x[first + thread];
    tile[3 * thread + 1] = y[first + thread];
    tile[3 * thread + 2] = z[first + thread];
  }
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");  // shows those writes to the TMA
  __syncthreads();
  if (thread == 0) store_by_tma(points + 3 * size_t(first), tile, 3 * count * sizeof(float));
}

void solve(const float* x, const float* y, const float* z, float* points, int n) {
  const int blocks = (n + block_threads - 1) / block_threads;
  pack_points<<<blocks, block_threads>>>(x, y, z, points, n);
}
