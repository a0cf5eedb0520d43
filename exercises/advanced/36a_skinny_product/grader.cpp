#include <cuda_fp16.h>

#include "products.hpp"

void solve(const half* a, const half* b, half* c, int m, int n, int k);

namespace grader {
namespace {

// Multiples of 1 / 32, whose products a float sums exactly, however the Tensor Cores round.
std::vector<half> random_matrix(size_t size, int seed) {
  std::vector<half> values;
  for (const int value : random_integers(size, seed, -32, 32)) {
    values.push_back(__float2half(float(value) / 32));
  }
  return values;
}

void try_shape(Trial& trial, ProductShape shape) {
  const size_t m = shape.m, n = shape.n, k = shape.k;
  const std::vector<half> left = random_matrix(m * k, 1), right = random_matrix(n * k, 2);
  const std::vector<double> x = as_doubles(left), y = as_doubles(right);
  std::vector<double> product(m * n), first_stretch(m * n);
  for (size_t at = 0; at < m * n; ++at) {
    for (size_t i = 0; i < k; ++i) {
      product[at] += x[at / n * k + i] * y[at % n * k + i];
      if (i == 31) first_stretch[at] = product[at];
    }
  }
  Expected expected(product);
  expected.with_cols(n)
      .within({1e-6, 0x1p-10})
      .mistake(first_stretch,
               "c holds only the first 32 of k. Add up the partial sums of every warp.");

  const half* a = trial.input("a", left);
  const half* b = trial.input("b", right);
  half* c = trial.output<half>("c", expected);
  trial.run([&] { solve(a, b, c, shape.m, shape.n, shape.k); });
}

}  // namespace

void set_exam(Exam& exam) {
  for (const ProductShape shape :
       {ProductShape{1, 16, 32}, {16, 16, 64}, {9, 48, 96}, {3, 32, 608}}) {
    exam.add(shape.text(), [shape](Trial& trial) { try_shape(trial, shape); });
  }
  constexpr ProductShape counted{16, 64, 1024}, timed{16, 14336, 4096};
  exam.add(counted.text(), [=](Trial& trial) {
    trial.limit(Cost::global_sectors, 14'000,
                "b is read more than once, or in pieces of less than a sector. Let one mma.sync "
                "serve all the rows of a, and load 16 bytes a lane.");
    trial.rule(
        "fewer than 512 threads had any work. Split k among the warps of a block.",
        [](const Activity& did) { return did.most(&Activity::Launch::busy_threads) >= 512; });
    try_shape(trial, counted);
  });
  exam.add_timed(timed.text(), [=](Trial& trial) { try_shape(trial, timed); });
}

}  // namespace grader
