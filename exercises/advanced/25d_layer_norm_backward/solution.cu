#include <cstddef>

// Every lane gets the result.
__device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, distance);
  }
  return value;
}

// Sums along the rows. A warp takes one.
__global__ void input_gradient(const float* x, const float* mean, const float* scale,
                               const float* gain, const float* out_grad, float* x_grad, int rows,
                               int cols) {
  const int row = 8 * blockIdx.x + threadIdx.y;
  if (row >= rows) return;
  const size_t start = size_t(row) * cols;
  const float row_mean = mean[row], row_scale = scale[row];
  const auto normal = [&](int col) { return (x[start + col] - row_mean) * row_scale; };
  const auto normal_grad = [&](int col) { return out_grad[start + col] * gain[col]; };

  float sum = 0, dot = 0;
  for (int col = threadIdx.x; col < cols; col += 32) {
    sum += normal_grad(col);
    dot += normal_grad(col) * normal(col);
  }
  const float shift = warp_sum(sum) / cols, stretch = warp_sum(dot) / cols;

  for (int col = threadIdx.x; col < cols; col += 32) {
    x_grad[start + col] = row_scale * (normal_grad(col) - shift - normal(col) * stretch);
  }
}

// Sums down the columns. A block takes 32 of them, and its 8 warps share out the rows.
__global__ void weight_gradients(const float* x, const float* mean, const float* scale,
                                 const float* out_grad, float* gain_grad, float* bias_grad,
                                 int rows, int cols) {
  __shared__ float gain_parts[8][32], bias_parts[8][32];
  const int lane = threadIdx.x, warp = threadIdx.y, col = 32 * blockIdx.x + lane;
  float gain_sum = 0, bias_sum = 0;
  for (int row = warp; row < rows && col < cols; row += 8) {
    const size_t at = size_t(row) * cols + col;
    gain_sum += out_grad[at] * (x[at] - mean[row]) * scale[row];
    bias_sum += out_grad[at];
  }
  gain_parts[warp][lane] = gain_sum;
  bias_parts[warp][lane] = bias_sum;
  __syncthreads();

  if (warp > 0 || col >= cols) return;
  for (int other = 1; other < 8; ++other) {
    gain_sum += gain_parts[other][lane];
    bias_sum += bias_parts[other][lane];
  }
  gain_grad[col] = gain_sum;
  bias_grad[col] = bias_sum;
}

void solve(const float* x, const float* mean, const float* scale, const float* gain,
           const float* out_grad, float* x_grad, float* gain_grad, float* bias_grad, int rows,
           int cols) {
  const dim3 block(32, 8);
  input_gradient<<<(rows + 7) / 8, block>>>(x, mean, scale, gain, out_grad, x_grad, rows, cols);
  weight_gradients<<<(cols + 31) / 32, block>>>(x, mean, scale, out_grad, gain_grad, bias_grad,
                                                rows, cols);
}
