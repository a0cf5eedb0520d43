// Two stages, a column for each thread, and no empty group: the last pass waits for everything.
#include <cuda_pipeline_primitives.h>

__global__ void energies(const float* matrix, float* sums, int rows, int cols) {
  __shared__ float slots[2][64];
  const int col = blockIdx.x * 64 + threadIdx.x;
  if (col >= cols) return;
  float sum = 0;
  for (int row = -1; row < rows; ++row) {
    if (row + 1 < rows) {
      __pipeline_memcpy_async(&slots[(row + 1) & 1][threadIdx.x], &matrix[(row + 1) * cols + col],
                              4);
      __pipeline_commit();
      __pipeline_wait_prior(1);
    } else {
      __pipeline_wait_prior(0);
    }
    if (row >= 0) sum += slots[row & 1][threadIdx.x] * slots[row & 1][threadIdx.x];
  }
  sums[col] = sum;
}

void solve(const float* matrix, float* sums, int rows, int cols) {
  energies<<<(cols + 63) / 64, 64>>>(matrix, sums, rows, cols);
}
