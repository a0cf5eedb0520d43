#include <cuda_fp16.h>

#include <cstddef>

constexpr float epsilon = 1e-5f;

__global__ void rms_norm(const half* x, const half* gain, half* out, int cols) {
  // TODO: normalise one row.
}

void solve(const half* x, const half* gain, half* out, int rows, int cols) {
  // TODO: launch the kernel.
}
