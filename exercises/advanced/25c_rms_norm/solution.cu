#include <cuda_fp16.h>

#include <cstddef>

constexpr float epsilon = 1e-5f;

// For a block of 256 threads, each of which gets the result.
__device__ float block_sum(float value) {
  __shared__ float of_warp[8];
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, distance);
  }
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  float sum = 0;
  for (const float part : of_warp) sum += part;
  return sum;
}

// A block for each row.
__global__ void rms_norm(const half* x, const half* gain, half* out, int cols) {
  x += size_t(blockIdx.x) * cols;
  out += size_t(blockIdx.x) * cols;

  float squares = 0;
  for (int col = threadIdx.x; col < cols; col += 256) {
    const float value = __half2float(x[col]);
    squares += value * value;
  }
  const float scale = rsqrtf(block_sum(squares) / cols + epsilon);

  for (int col = threadIdx.x; col < cols; col += 256) {
    out[col] = __float2half(__half2float(x[col]) * scale * __half2float(gain[col]));
  }
}

void solve(const half* x, const half* gain, half* out, int rows, int cols) {
  rms_norm<<<rows, 256>>>(x, gain, out, cols);
}
