// How the Tensor Core lessons pass a product to a kernel.
#pragma once

#include <cuda_fp16.h>

#include <cstddef>

// A row-major matrix on the GPU. Every row is padded to a whole number of 16-byte chunks. An
// input's padding holds zeros, and a kernel may write to an output's.
template <class T>
struct Matrix {
  T* data;
  int rows, cols;
  int pitch;  // elements from one row to the next

  __device__ bool has(int row, int col) const { return row < rows && col < cols; }
  __device__ T* at(int row, int col) const { return data + static_cast<size_t>(row) * pitch + col; }
};

// c = a * transpose(b), with a of m x k and b of n x k. Both are read along k, which is the layout
// that Tensor Cores like best and that BLAS calls TN.
template <class In, class Out>
struct Product {
  Matrix<const In> a, b;
  Matrix<Out> c;
};

using HalfProduct = Product<half, half>;
