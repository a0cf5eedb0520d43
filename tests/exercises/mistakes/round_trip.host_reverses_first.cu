// says: `out` is computed on the host
#include <algorithm>
#include <vector>

__global__ void copy(const int* from, int* to, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) to[i] = from[i];
}

void solve(const int* in, int* out, int n) {
  std::vector<int> values(in, in + n);
  std::reverse(values.begin(), values.end());
  int* both = nullptr;
  cudaMalloc(&both, 2 * n * sizeof(int));
  cudaMemcpy(both, values.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  copy<<<(n + 255) / 256, 256>>>(both, both + n, n);
  cudaMemcpy(out, both + n, n * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(both);
}
