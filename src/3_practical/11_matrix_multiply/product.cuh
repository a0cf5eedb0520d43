// What every part needs: the matrices of one product, its right answer, and cuBLAS to race against.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "../../common/cublas.cuh"
#include "../../common/lesson.cuh"
#include "../../common/product_reference.cuh"
#include "../../common/sweep.cuh"
#include "matrix.cuh"

// A part's steps, each of which must leave a * b in c.
using Steps = std::function<void(ladder::Experiment& product, Matrix a, Matrix b, Matrix c)>;

inline double product_bytes(const ladder::Shape& shape) {
  const double m = shape.side(0) + 1, n = shape.side(1) + 1, k = shape.side(2) + 1;
  return (m * k + k * n) * sizeof(float) + m * n * sizeof(double);
}

inline void compare_products(ladder::Lesson& lesson, const std::string& name,
                             const ladder::Shape& shape, const Steps& steps) {
  const int m = shape.side(0), n = shape.side(1), k = shape.side(2);
  const std::vector<float> a_values = ladder::random_reals(size_t{1} * m * k, /*seed=*/1);
  const std::vector<float> b_values = ladder::random_reals(size_t{1} * k * n, /*seed=*/2);
  const std::vector<double> expected = ladder::reference_product(a_values, b_values, m, n, k);
  ladder::DeviceBuffer<float> a_buffer(a_values), b_buffer(b_values), c_buffer(expected.size());
  const Matrix a{a_buffer.data(), m, k}, b{b_buffer.data(), k, n}, c{c_buffer.data(), m, n};

  // The default maths mode is true single precision; TF32 would miss this tolerance.
  const ladder::Cublas cublas;
  auto product =
      lesson.experiment(name, shape.text() + " f32, no TF32", ladder::Work::flops(2.0 * m * n * k),
                        ladder::expect(c_buffer, expected, ladder::sum_tolerance(k)));
  product.before_each_run = ladder::let_host_get_ahead;
  product.baseline("cublasSgemm", [&] {
    // cuBLAS is column-major, so it sees each matrix transposed: ask it for C' = B' * A'.
    const float one = 1, zero = 0;
    CUBLAS_CHECK(cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.data, n, a.data, k,
                             &zero, c.data, n));
  });
  steps(product, a, b, c);
}
