#include <cstddef>

constexpr int block_size = 256;

__global__ void add(const float* a, const float* b, float* c, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

void solve(const float* a, const float* b, float* c, size_t n) {
  const unsigned blocks = (n + block_size - 1) / block_size;
  add<<<blocks, block_size>>>(a, b, c, n);
}

// Rounding the grid up gives every element a thread, and the bounds check stops the spare ones. Each
// half is needed: without the first the tail is never written, and without the second the last block
// writes past the end. The index is a `size_t` from its first product on, because `blockIdx.x * blockDim.x`
// alone is computed in 32 bits.
// Later: try 128 threads.
