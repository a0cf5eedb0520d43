#include <cstddef>

constexpr int block_threads = 128, stages = 4;

__device__ void copy_async(float4* to, const float* from) {
  const unsigned address = __cvta_generic_to_shared(to);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
}

__device__ void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int pending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory");
}

// A thread takes four columns. It reads only what it has copied itself, so it needs no barrier.
__global__ void sum_squares(const float* matrix, float* sums, int rows, int cols) {
  __shared__ float4 ring[stages][block_threads];
  const int col = 4 * (blockIdx.x * block_threads + threadIdx.x);
  if (col >= cols) return;

  const auto fetch = [&](int row) {
    if (row >= rows) return;
    copy_async(&ring[row % stages][threadIdx.x], matrix + size_t(row) * cols + col);
    commit_copies();
  };

  float4 sum{0, 0, 0, 0};
  for (int row = 0; row < stages - 1; ++row) fetch(row);
  for (int row = 0; row < rows; ++row) {
    fetch(row + stages - 1);
    wait_for_copies<stages - 1>();
    const float4 next = ring[row % stages][threadIdx.x];
    sum.x += next.x * next.x;
    sum.y += next.y * next.y;
    sum.z += next.z * next.z;
    sum.w += next.w * next.w;
  }
  *reinterpret_cast<float4*>(sums + col) = sum;
}

void solve(const float* matrix, float* sums, int rows, int cols) {
  const int blocks = (cols / 4 + block_threads - 1) / block_threads;
  sum_squares<<<blocks, block_threads>>>(matrix, sums, rows, cols);
}
