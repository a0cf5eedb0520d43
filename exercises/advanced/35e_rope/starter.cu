#include <cuda_fp16.h>

#include <cmath>
#include <cstddef>

__global__ void rotate(half* x, const int* positions, int heads) {
  // TODO: turn the pairs of one token.
}

void solve(half* x, const int* positions, int tokens, int heads) {
  // TODO: launch the kernel.
}
