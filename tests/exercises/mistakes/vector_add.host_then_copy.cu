// says: `c` is computed on the host
// Kernels only carry the values to managed memory and back.
__global__ void copy(const float* from, float* to, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) to[i] = from[i];
}

void solve(const float* a, const float* b, float* c, size_t n) {
  float* both = nullptr;
  cudaMallocManaged(&both, 2 * n * sizeof(float));
  const unsigned blocks = (n + 255) / 256;
  copy<<<blocks, 256>>>(a, both, n);
  copy<<<blocks, 256>>>(b, both + n, n);
  cudaDeviceSynchronize();
  for (size_t i = 0; i < n; ++i) both[i] += both[n + i];
  copy<<<blocks, 256>>>(both, c, n);
  cudaFree(both);
}
