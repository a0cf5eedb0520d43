#include <algorithm>

#include "products.hpp"

void solve(const float* matrix, const float* weights, float* out, int rows, int cols);

namespace {

bool copies_asynchronously(const grader::Activity& did, size_t weight_bytes) {
  int major = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  const cudasim::Traffic staged = did.executed().shared;
  // Before sm_80, an asynchronous copy is a plain one.
  const size_t copied = major >= 8 ? did.executed("cp.async").shared.written : staged.written;
  return 2 * copied >= std::max<size_t>(weight_bytes, staged.written) && 2 * staged.read >= copied;
}

}  // namespace

void grader::set_exam(Exam& exam) {
  std::vector<std::pair<int, int>> shapes{{1, 1},    {3, 2},     {128, 33},  {129, 5},
                                          {256, 70}, {385, 131}, {1100, 67}, {5, 1100}};
  if (!on_simulator()) shapes.emplace_back(4099, 1025);

  for (const auto& shape : shapes) {
    const int rows = shape.first, cols = shape.second;
    exam.add(format("%d x %d", rows, cols), [=](Trial& trial) {
      const std::vector<float> values = random_reals(size_t(rows) * cols, 1);
      const std::vector<float> shares = random_reals(rows, 2);
      const float* matrix = trial.input("matrix", values);
      const float* weights = trial.input("weights", shares);
      const Expected product = expect_product(shares, values, {1, cols, rows});
      float* out = trial.output<float>("out", Expected(product.values).within(product.tolerance));
      trial.rule(
          "the weights do not pass through asynchronous copies. Keep those.",
          [=](const Activity& did) { return copies_asynchronously(did, rows * sizeof(float)); });
      trial.run([&] { solve(matrix, weights, out, rows, cols); });
    });
  }
}
