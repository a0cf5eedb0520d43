// A warp a row, with each value rounded to a half before the gain.
#include <cuda_fp16.h>

__global__ void normalise(const half* x, const half* gain, half* out, int rows, int cols) {
  const int row = 4 * blockIdx.x + threadIdx.y;
  if (row >= rows) return;
  float mean = 0;
  for (int col = threadIdx.x; col < cols; col += 32) {
    const float value = __half2float(x[row * cols + col]);
    mean += value * value / cols;
  }
  for (int step = 16; step > 0; step /= 2) mean += __shfl_down_sync(~0u, mean, step);
  const float root = sqrtf(__shfl_sync(~0u, mean, 0) + 1e-5f);
  for (int col = threadIdx.x; col < cols; col += 32) {
    const half normal = __float2half(__half2float(x[row * cols + col]) / root);
    out[row * cols + col] = __float2half(__half2float(normal) * __half2float(gain[col]));
  }
}

void solve(const half* x, const half* gain, half* out, int rows, int cols) {
  normalise<<<(rows + 3) / 4, dim3(32, 4)>>>(x, gain, out, rows, cols);
}
