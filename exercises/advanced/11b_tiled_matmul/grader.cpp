#include "matmul_cases.hpp"

namespace grader {
namespace {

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
void try_large(Trial& trial, ProductShape shape) {
  const ProductShape small{61, 67, shape.k};
  const std::vector<float> left = random_reals(small.m * small.k, 1);
  const std::vector<float> right = random_reals(small.k * small.n, 2);
  Expected product = expect_product(left, right, small);
  product.values = repeated(product.values, small.n, shape.m, shape.n);
  try_product(trial, shape, repeated(left, small.k, shape.m, shape.k),
              repeated(right, small.n, shape.k, shape.n), product.with_cols(shape.n));
}

}  // namespace

void set_exam(Exam& exam) {
  for (const ProductShape shape : {ProductShape{1, 1, 1},
                                   {2, 2, 2},
                                   {2, 3, 4},
                                   {1, 140, 3},
                                   {140, 1, 3},
                                   {32, 32, 32},
                                   {33, 17, 65},
                                   {131, 135, 11}}) {
    exam.add(shape.text(), [shape](Trial& trial) { try_shape(trial, shape); });
  }
  constexpr ProductShape counted{128, 128, 64}, timed{2048, 2048, 2048};
  exam.add(counted.text(), [=](Trial& trial) {
    trial.limit(Cost::global_sectors, 25'000,
                "each value is fetched too often, or the fetches are strided. Let a block fetch "
                "slices of A and B once, along their rows, for a tile of at least 16 x 16.");
    try_shape(trial, counted);
  });
  exam.add_timed(timed.text(), [=](Trial& trial) { try_large(trial, timed); });
}

}  // namespace grader
