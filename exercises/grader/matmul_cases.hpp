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

}  // namespace grader
