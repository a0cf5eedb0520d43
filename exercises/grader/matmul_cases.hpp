// The cases of the exercises whose solve() is C = A x B, in floats.
#pragma once

#include "products.hpp"

void solve(const float* a, const float* b, float* c, int m, int n, int k);

namespace grader {

inline void try_product(Trial& trial, ProductShape shape, const std::vector<float>& left,
                        const std::vector<float>& right, const Expected& product) {
  const float* a = trial.input("a", left);
  const float* b = trial.input("b", right);
  float* c = trial.output<float>("c", product);
  trial.run([&] { solve(a, b, c, shape.m, shape.n, shape.k); });
}

inline void try_shape(Trial& trial, ProductShape shape) {
  const std::vector<float> left = random_reals(shape.m * shape.k, 1);
  const std::vector<float> right = random_reals(shape.k * shape.n, 2);
  try_product(trial, shape, left, right, expect_product(left, right, shape));
}

// Repeats a matrix, whose rows are `period` long, until it fills rows x cols.
template <class T>
std::vector<T> repeated(const std::vector<T>& pattern, size_t period, size_t rows, size_t cols) {
  std::vector<T> matrix(rows * cols);
  for (size_t row = 0; row < rows; ++row) {
    const T* source = &pattern[row * period % pattern.size()];
    for (size_t col = 0; col < cols; ++col) matrix[row * cols + col] = source[col % period];
  }
  return matrix;
}

// The CPU would need many seconds for this product. So the rows of A repeat, as do the columns of
// B, at periods that no tile divides, and C repeats with them.
inline void try_large(Trial& trial, ProductShape shape) {
  const ProductShape small{61, 67, shape.k};
  const std::vector<float> left = random_reals(small.m * small.k, 1);
  const std::vector<float> right = random_reals(small.k * small.n, 2);
  Expected product = expect_product(left, right, small);
  product.values = repeated(product.values, small.n, shape.m, shape.n);
  try_product(trial, shape, repeated(left, small.k, shape.m, shape.k),
              repeated(right, small.n, shape.k, shape.n), product.with_cols(shape.n));
}

}  // namespace grader
