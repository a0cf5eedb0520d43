#include "products.hpp"

void solve(const float* matrix, const float* weights, float* out, int rows, int cols);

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
      trial.run([&] { solve(matrix, weights, out, rows, cols); });
    });
  }
  exam.require_one_of({"__pipeline_memcpy_async", "memcpy_async"}, "Keep the copies asynchronous.");
}
