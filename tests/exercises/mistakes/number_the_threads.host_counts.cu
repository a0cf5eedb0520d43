// says: `ids` is computed on the host
#include <numeric>
#include <vector>

__global__ void write_ids(int* ids, int n) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id < n) ids[id] = 0;
}

void solve(int* ids, int n, int block_threads) {
  write_ids<<<(n + block_threads - 1) / block_threads, block_threads>>>(ids, n);
  std::vector<int> numbers(n);
  std::iota(numbers.begin(), numbers.end(), 0);
  cudaMemcpy(ids, numbers.data(), n * sizeof(int), cudaMemcpyHostToDevice);
}
