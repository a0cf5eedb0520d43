// One kernel, a block a row, with every sum made by atomics.
__global__ void backward(const float* x, const float* mean, const float* scale, const float* gain,
                         const float* out_grad, float* x_grad, float* gain_grad, float* bias_grad,
                         int cols) {
  __shared__ float sums[2];
  const int row = blockIdx.x;
  if (threadIdx.x < 2) sums[threadIdx.x] = 0;
  __syncthreads();
  for (int col = threadIdx.x; col < cols; col += blockDim.x) {
    const float grad = out_grad[row * cols + col], centred = x[row * cols + col] - mean[row];
    atomicAdd(&sums[0], grad * gain[col]);
    atomicAdd(&sums[1], grad * gain[col] * centred);
    atomicAdd(&gain_grad[col], grad * centred * scale[row]);
    atomicAdd(&bias_grad[col], grad);
  }
  __syncthreads();
  const float variance_grad = -0.5f * sums[1] * powf(scale[row], 3);
  for (int col = threadIdx.x; col < cols; col += blockDim.x) {
    const int at = row * cols + col;
    x_grad[at] = (out_grad[at] * gain[col] - sums[0] / cols) * scale[row] +
                 variance_grad * 2 * (x[at] - mean[row]) / cols;
  }
}

void solve(const float* x, const float* mean, const float* scale, const float* gain,
           const float* out_grad, float* x_grad, float* gain_grad, float* bias_grad, int rows,
           int cols) {
  cudaMemset(gain_grad, 0, cols * sizeof(float));
  cudaMemset(bias_grad, 0, cols * sizeof(float));
  backward<<<rows, 64>>>(x, mean, scale, gain, out_grad, x_grad, gain_grad, bias_grad, cols);
}
