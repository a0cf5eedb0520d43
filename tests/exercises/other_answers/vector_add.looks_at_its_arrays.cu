// The inputs and the result pass through the host, as when one prints them, but a kernel adds.
#include <vector>

__global__ void add_to(float* sums, const float* more, size_t n) {
  for (size_t i = threadIdx.x; i < n; i += blockDim.x) sums[i] += more[i];
}

void solve(const float* a, const float* b, float* c, size_t n) {
  const size_t bytes = n * sizeof(float);
  std::vector<float> seen(n);
  cudaMemcpy(seen.data(), a, bytes, cudaMemcpyDeviceToHost);
  cudaMemcpy(c, seen.data(), bytes, cudaMemcpyHostToDevice);
  add_to<<<1, 256>>>(c, b, n);
  cudaMemcpy(seen.data(), c, bytes, cudaMemcpyDeviceToHost);
  cudaMemcpy(c, seen.data(), bytes, cudaMemcpyHostToDevice);
}
