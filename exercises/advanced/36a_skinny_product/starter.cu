#include <cuda_fp16.h>

#include <cstddef>

__global__ void multiply(const half* a, const half* b, half* c, int n, int k) {
  const int row = blockIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += float(a[row * k + i]) * float(b[size_t(col) * k + i]);
  c[row * n + col] = sum;
}

void solve(const half* a, const half* b, half* c, int m, int n, int k) {
  multiply<<<dim3((n + 63) / 64, m), 64>>>(a, b, c, n, k);
}
