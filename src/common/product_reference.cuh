// The reference for the matrix-multiply lessons: every element of a product, in double precision.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "owners.cuh"
#include "random.hpp"
#include "shape.hpp"
#include "verify.hpp"

namespace ladder {

// Element (row, col) of a * b, with a of m x k and b of k x n, both row-major.
template <class T>
__host__ __device__ double product_element(const T* a, const T* b, size_t n, size_t k, size_t row,
                                           size_t col) {
  using Exact = std::conditional_t<std::is_arithmetic_v<T>, T, float>;  // halves go through float
  double sum = 0;
  for (size_t i = 0; i < k; ++i) {
    sum += static_cast<double>(static_cast<Exact>(a[row * k + i])) *
           static_cast<Exact>(b[i * n + col]);
  }
  return sum;
}

template <class T>
__global__ void product_in_double(const T* a, const T* b, double* c, size_t m, size_t n, size_t k) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < m * n) c[i] = product_element(a, b, n, k, i / n, i % n);
}

// Freivalds' test: (a * b) * x equals a * (b * x), which takes quadratic time. With a random x, a
// wrong element anywhere in c shows in its row.
template <class T>
Verdict check_product(const std::vector<T>& a, const std::vector<T>& b,
                      const std::vector<double>& c, size_t m, size_t n, size_t k) {
  const auto times = [](const auto& matrix, size_t rows, const std::vector<double>& x) {
    std::vector<double> y(rows);
    for (size_t row = 0; row < rows; ++row) {
      for (size_t i = 0; i < x.size(); ++i) y[row] += to_double(matrix[row * x.size() + i]) * x[i];
    }
    return y;
  };
  const std::vector<double> x = random_reals<double>(n, /*seed=*/99, 1, 2);
  return compare(times(c, m, x), times(a, m, times(b, k, x)), {1e-5, 1e-9});
}

// A CPU would need minutes for a large product, so the GPU computes it and the CPU checks that.
template <class T>
std::vector<double> reference_product(const std::vector<T>& a, const std::vector<T>& b, size_t m,
                                      size_t n, size_t k) {
  constexpr double most_terms_on_cpu = 1 << 22;
  std::vector<double> c;
  if (static_cast<double>(m) * n * k <= most_terms_on_cpu) {
    for (size_t i = 0; i < m * n; ++i) {
      c.push_back(product_element(a.data(), b.data(), n, k, i / n, i % n));
    }
    return c;
  }

  const DeviceBuffer<T> device_a(a), device_b(b);
  DeviceBuffer<double> device_c(m * n);
  // A band of rows a launch: most GPUs are so slow at doubles that one launch would take seconds.
  constexpr size_t most_terms_a_launch = size_t{1} << 31;
  const size_t band = ceil_div(most_terms_a_launch, n * k);
  for (size_t row = 0; row < m; row += band) {
    const size_t rows = std::min(band, m - row);
    product_in_double<<<ceil_div(rows * n, 256), 256>>>(device_a.data() + row * k, device_b.data(),
                                                        device_c.data() + row * n, rows, n, k);
    finish_kernels();
  }
  c = device_c.download();
  const Verdict verdict = check_product(a, b, c, m, n, k);
  if (!verdict.right) throw Fault("the reference product is wrong: " + verdict.mistake);
  return c;
}

}  // namespace ladder
