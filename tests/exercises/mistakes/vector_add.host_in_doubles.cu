// says: computed on the host: no kernel reads the input
#include <vector>

__global__ void narrow(const double* from, float* to, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) to[i] = float(from[i]);
}

void solve(const float* a, const float* b, float* c, size_t n) {
  std::vector<float> x(n), y(n);
  cudaMemcpy(x.data(), a, n * sizeof(float), cudaMemcpyDeviceToHost);
  cudaMemcpy(y.data(), b, n * sizeof(float), cudaMemcpyDeviceToHost);
  double* sums = nullptr;
  cudaMallocManaged(&sums, n * sizeof(double));
  for (size_t i = 0; i < n; ++i) sums[i] = x[i] + y[i];
  narrow<<<(n + 255) / 256, 256>>>(sums, c, n);
  cudaFree(sums);
}
