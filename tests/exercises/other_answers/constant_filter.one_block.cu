// One block does it all, and reads each tap from constant memory just once.
__constant__ float all_taps[64];

__global__ void filter(const float* in, float* out, size_t n, size_t tap_count) {
  __shared__ float taps[64];
  if (threadIdx.x < tap_count) taps[threadIdx.x] = all_taps[threadIdx.x];
  __syncthreads();
  for (size_t i = threadIdx.x; i < n; i += blockDim.x) {
    float sum = 0;
    for (size_t t = 0; t < tap_count && t <= i; ++t) sum += taps[t] * in[i - t];
    out[i] = sum;
  }
}

void solve(const float* in, float* out, size_t n, const float* taps, int tap_count) {
  cudaMemcpyToSymbol(all_taps, taps, tap_count * sizeof(float));
  filter<<<1, 256>>>(in, out, n, tap_count);
}
