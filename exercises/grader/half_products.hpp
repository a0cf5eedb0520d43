// The cases of the Tensor Core and Hopper ladders, whose solve() is c = a * transpose(b) in halves.
#pragma once

#include <cuda_fp16.h>

#include <algorithm>
#include <numeric>

#include "products.hpp"

void solve(const half* a, const half* b, half* c, int m, int n, int k);

namespace grader {

// A matrix whose rows are drawn from a few, so that even a huge product has a cheap reference. Its
// values are multiples of 1 / 64, whose products a float sums exactly.
class Operand {
 public:
  static constexpr int kinds = 61;

  Operand(int rows, int k, int seed) : k_(k), kind_of_(random_integers(rows, seed, 0, kinds - 1)) {
    for (const int value : random_integers(size_t(kinds) * k, seed + 1, -64, 64)) {
      values_.push_back(float(value) / 64);
    }
  }

  int kind_of(int row) const { return kind_of_[row]; }
  const float* row_of_kind(int kind) const { return &values_[size_t(kind) * k_]; }
  const float* chunk(int row, int index) const { return row_of_kind(kind_of(row)) + 8 * index; }

  std::vector<half> halves() const {
    std::vector<half> few(values_.size()), all;
    std::transform(values_.begin(), values_.end(), few.begin(), __float2half);
    for (const int kind : kind_of_) {
      const half* row = &few[size_t(kind) * k_];
      all.insert(all.end(), row, row + k_);
    }
    return all;
  }

 private:
  int k_;
  std::vector<int> kind_of_;
  std::vector<float> values_;
};

// A typical mistake: the kernel wants one chunk of 8 halves of an operand, and takes another.
struct Misreading {
  struct Chunk {
    int row, index;
  };
  using Takes = Chunk (*)(Chunk wanted);

  static Chunk rightly(Chunk wanted) { return wanted; }
  // Of the four 8 x 8 squares in 16 x 16, the lower left and the upper right change places.
  static Chunk squares_swapped(Chunk wanted) {
    return {wanted.row / 16 * 16 + wanted.index % 2 * 8 + wanted.row % 8,
            wanted.index / 2 * 2 + wanted.row / 8 % 2};
  }
  static Chunk swizzled_once(Chunk wanted) { return {wanted.row, wanted.index ^ (wanted.row & 7)}; }
  static Chunk first_sliver(Chunk wanted) { return {wanted.row, wanted.index % 2}; }

  Takes from_a, from_b;
  const char* cause;
};

// What a rung adds to the ladder's cases. Its mistakes are known with m = n = 256 and k = 64.
struct Rung {
  void (*set_limits)(Trial&);  // for m = n = 256 and k = 640
  std::vector<Misreading> misreadings{};
  void (*add_mistake)(Expected& product) = nullptr;  // one that follows from the right result
};

inline std::vector<double> true_product(const Operand& a, const Operand& b, ProductShape shape) {
  std::vector<double> by_kinds, c;
  for (int i = 0; i < Operand::kinds; ++i) {
    const float* left = a.row_of_kind(i);
    for (int j = 0; j < Operand::kinds; ++j) {
      by_kinds.push_back(std::inner_product(left, left + shape.k, b.row_of_kind(j), 0.0));
    }
  }
  for (int row = 0; row < shape.m; ++row) {
    for (int col = 0; col < shape.n; ++col) {
      c.push_back(by_kinds[a.kind_of(row) * Operand::kinds + b.kind_of(col)]);
    }
  }
  return c;
}

inline std::vector<double> misread_product(const Operand& a, const Operand& b, ProductShape shape,
                                           const Misreading& misreading) {
  std::vector<double> c(size_t(shape.m) * shape.n);
  for (int index = 0; index < shape.k / 8; ++index) {
    for (int row = 0; row < shape.m; ++row) {
      const Misreading::Chunk in_a = misreading.from_a({row, index});
      const float* left = a.chunk(in_a.row, in_a.index);
      for (int col = 0; col < shape.n; ++col) {
        const Misreading::Chunk in_b = misreading.from_b({col, index});
        c[row * shape.n + col] +=
            std::inner_product(left, left + 8, b.chunk(in_b.row, in_b.index), 0.0);
      }
    }
  }
  return c;
}

inline void try_half_product(Trial& trial, ProductShape shape, const Rung& rung = {}) {
  const Operand left(shape.m, shape.k, 1), right(shape.n, shape.k, 3);
  Expected product(true_product(left, right, shape));
  product.with_cols(shape.n).within({0, 1.0 / 1024});  // one rounding to a half
  for (const Misreading& misreading : rung.misreadings) {
    product.mistake(misread_product(left, right, shape, misreading), misreading.cause);
  }
  if (rung.add_mistake) rung.add_mistake(product);
  const half* a = trial.input("a", left.halves());
  const half* b = trial.input("b", right.halves());
  half* c = trial.output<half>("c", product);
  trial.run([&] { solve(a, b, c, shape.m, shape.n, shape.k); });
}

inline void add_half_products(Exam& exam, const Rung& rung) {
  // The counted case goes round a ring of four stages more than twice.
  static constexpr ProductShape one_slice{256, 256, 64}, tall{512, 256, 64}, wide{256, 512, 128},
      counted{256, 256, 640}, timed{4096, 4096, 4096};
  exam.add(one_slice.text(), [=](Trial& trial) { try_half_product(trial, one_slice, rung); });
  exam.add(tall.text(), [](Trial& trial) { try_half_product(trial, tall); });
  exam.add(wide.text(), [](Trial& trial) { try_half_product(trial, wide); });
  exam.add(counted.text(), [=](Trial& trial) {
    rung.set_limits(trial);
    try_half_product(trial, counted);
  });
  exam.add_timed(timed.text(), [](Trial& trial) { try_half_product(trial, timed); });
}

}  // namespace grader
