#include <cmath>
#include <cstddef>

// TODO: write one or more kernels.

void solve(const float* in, float* out, size_t n) {
  // TODO: launch them.
}
