// The two launches that the PyTorch operator makes.
#pragma once

#include <cstdint>

#include "chooser.cuh"
#include "layers.cuh"
#include "softmax.cuh"

// A tensor may be a view that starts anywhere in an allocation. Its chunks then do not line up with
// those of the result, so it moves a value at a time.
template <class T>
void launch_softmax(const T* in, T* out, int rows, int cols, cudaStream_t stream) {
  const auto aligned = [](const T* data) { return reinterpret_cast<uintptr_t>(data) % 16 == 0; };
  if (aligned(in) && aligned(out)) {
    launch_chosen(Softmax<T>{}, in, out, rows, cols, stream);
  } else {
    softmax_online<T, 1><<<rows, row_threads, 0, stream>>>(in, out, cols);
  }
}

// The backward pass needs only the forward pass's output:
//   in_grad[i] = out[i] * (out_grad[i] - sum of out[j] * out_grad[j])
template <class T>
__global__ void softmax_backward(const T* out, const T* out_grad, T* in_grad, int cols) {
  const T* out_row = row_of_block(out, cols);
  const T* grad_row = row_of_block(out_grad, cols);

  Wide<T> dot = 0;
  for (int i = threadIdx.x; i < cols; i += blockDim.x) {
    dot += widen(out_row[i]) * widen(grad_row[i]);
  }
  dot = block_sum(dot);
  for (int i = threadIdx.x; i < cols; i += blockDim.x) {
    row_of_block(in_grad, cols)[i] = narrow<T>(widen(out_row[i]) * (widen(grad_row[i]) - dot));
  }
}

template <class T>
void launch_softmax_backward(const T* out, const T* out_grad, T* in_grad, int rows, int cols,
                             cudaStream_t stream) {
  softmax_backward<<<rows, row_threads, 0, stream>>>(out, out_grad, in_grad, cols);
}
