// The lesson's softmax, compiled for each type that the PyTorch operator takes. Keeping PyTorch's
// headers away from nvcc keeps the build short.

#include "operator.cuh"

#define INSTANTIATE(T)                                                \
  template void launch_softmax(const T*, T*, int, int, cudaStream_t); \
  template void launch_softmax_backward(const T*, const T*, T*, int, int, cudaStream_t)

INSTANTIATE(__half);
INSTANTIATE(__nv_bfloat16);
INSTANTIATE(float);
INSTANTIATE(double);
