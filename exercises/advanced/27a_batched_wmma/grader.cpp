#include <cuda_fp16.h>

#include "products.hpp"

void solve(const half* a, const half* b, float* c, int count, int m, int n, int k);

namespace grader {
namespace {

// Multiples of 1 / 64, whose products a float sums exactly, however the Tensor Cores round.
std::vector<half> random_matrix(int size, int seed) {
  std::vector<half> values;
  for (const int value : random_integers(size, seed, -64, 64)) {
    values.push_back(__float2half(float(value) / 64));
  }
  return values;
}

template <class T>
void append(std::vector<T>& all, const std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

bool uses_tensor_cores(const Activity& did, size_t multiply_adds) {
  constexpr size_t in_one_mma = 16 * 16 * 16;
  size_t one_by_one = 0;
  for (const char* way : {"fma", "mul.f16", "mul.f16x2", "mul.f32", "mul.f64"})
    one_by_one += did.executed(way).threads;
  return did.executed("wmma.mma").warps * in_one_mma >= multiply_adds &&
         one_by_one < multiply_adds / 4;
}

void try_batch(Trial& trial, int count, ProductShape shape) {
  std::vector<half> lefts, rights;
  std::vector<double> products, with_b_transposed, first_repeated;
  for (int i = 0; i < count; ++i) {
    const std::vector<half> left = random_matrix(shape.m * shape.k, 2 * i);
    const std::vector<half> right = random_matrix(shape.k * shape.n, 2 * i + 1);
    const Expected one = expect_product(left, right, shape);
    append(lefts, left);
    append(rights, right);
    append(products, one.values);
    append(with_b_transposed, one.mistakes.front().values);
    append(first_repeated, {products.begin(), products.begin() + shape.m * shape.n});
  }
  Expected expected(products);
  expected.with_cols(shape.n)
      .within(sum_tolerance(shape.k))
      .mistake(with_b_transposed, "B is read as if transposed. Its fragment must be row_major.")
      .mistake(first_repeated, "every product reads the first A and B. Move all three pointers.");

  const half* a = trial.input("a", lefts);
  const half* b = trial.input("b", rights);
  float* c = trial.output<float>("c", expected);
  const size_t multiply_adds = size_t(count) * shape.m * shape.n * shape.k;
  trial.rule("the Tensor Cores do not make the products. Multiply with WMMA's mma_sync.",
             [=](const Activity& did) { return uses_tensor_cores(did, multiply_adds); });
  trial.run([&] { solve(a, b, c, count, shape.m, shape.n, shape.k); });
}

void add_batch(Exam& exam, int count, ProductShape shape) {
  exam.add(format("count = %d, ", count) + shape.text(),
           [=](Trial& trial) { try_batch(trial, count, shape); });
}

}  // namespace

void set_exam(Exam& exam) {
  add_batch(exam, 1, {16, 16, 16});
  add_batch(exam, 2, {16, 16, 16});
  add_batch(exam, 1, {16, 16, 48});
  add_batch(exam, 1, {32, 48, 16});
  add_batch(exam, 3, {48, 16, 32});
  add_batch(exam, 2, {64, 64, 64});
  add_batch(exam, on_simulator() ? 37 : 1031, {16, 32, 16});
}

}  // namespace grader
