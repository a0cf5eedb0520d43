// No Tensor Cores: a warp takes a row of b, and a block stages a's rows in shared memory.
#include <cuda_fp16.h>

__global__ void dot_rows(const half* a, const half* b, half* c, int m, int n, int k) {
  __shared__ float stretch[16][32];
  const int lane = threadIdx.x, col = 16 * blockIdx.x + threadIdx.y;
  float sums[16] = {};
  for (int start = 0; start < k; start += 32) {
    if (threadIdx.y < m) stretch[threadIdx.y][lane] = a[threadIdx.y * k + start + lane];
    __syncthreads();
    const float weight = b[size_t(col) * k + start + lane];
    for (int row = 0; row < m; ++row) sums[row] += stretch[row][lane] * weight;
    __syncthreads();
  }
  for (int row = 0; row < m; ++row) {
    for (int step = 16; step > 0; step /= 2) sums[row] += __shfl_xor_sync(~0u, sums[row], step);
    if (lane == 0) c[row * n + col] = sums[row];
  }
}

void solve(const half* a, const half* b, half* c, int m, int n, int k) {
  dot_rows<<<n / 16, dim3(32, 16)>>>(a, b, c, m, n, k);
}
