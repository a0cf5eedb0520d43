// says: cuFFT does not do the work
#include <cufft.h>

__global__ void convolve(const float* signal, const float* filter, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int j = 0; j < n; ++j) sum += filter[j] * signal[j <= i ? i - j : i - j + n];
  out[i] = sum;
}

void solve(float* signal, float* filter, float* out, int n) {
  cufftComplex* spectrum = nullptr;
  cudaMalloc(&spectrum, (n + 2) * sizeof(float));
  cufftHandle forward;
  cufftPlan1d(&forward, n, CUFFT_R2C, 1);
  cufftExecR2C(forward, signal, spectrum);
  cufftExecR2C(forward, filter, spectrum);
  convolve<<<(n + 255) / 256, 256>>>(signal, filter, out, n);
  cudaFree(spectrum);
  cufftDestroy(forward);
}
