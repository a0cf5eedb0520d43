#include <cstddef>

// TODO: write a kernel for x_grad, and one for gain_grad and bias_grad.

void solve(const float* x, const float* mean, const float* scale, const float* gain,
           const float* out_grad, float* x_grad, float* gain_grad, float* bias_grad, int rows,
           int cols) {
  // TODO: launch them.
}
