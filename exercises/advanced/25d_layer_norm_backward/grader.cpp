#include "grader.hpp"

void solve(const float* x, const float* mean, const float* scale, const float* gain,
           const float* out_grad, float* x_grad, float* gain_grad, float* bias_grad, int rows,
           int cols);

namespace grader {
namespace {

// What the forward pass leaves behind, and the gradient that comes back to it.
struct Layer {
  int rows, cols;
  std::vector<float> x, gain, out_grad, mean, scale;

  Layer(int row_count, int col_count)
      : rows(row_count),
        cols(col_count),
        x(random_reals(size_t(rows) * cols, 1, -2, 6)),
        gain(random_reals(cols, 2, -2, 2)),
        out_grad(random_reals(x.size(), 3)) {
    for (int row = 0; row < rows; ++row) {
      const float* values = &x[row * cols];
      const double centre = row_mean([&](int col) { return values[col]; });
      const double variance = row_mean([&](int col) { return std::pow(values[col] - centre, 2); });
      mean.push_back(centre);
      scale.push_back(1 / std::sqrt(variance + 1e-5));
    }
  }

  double row_mean(const std::function<double(int col)>& term) const {
    double sum = 0;
    for (int col = 0; col < cols; ++col) sum += term(col);
    return sum / cols;
  }

  double normal(int row, int col) const { return (x[row * cols + col] - mean[row]) * scale[row]; }

  // The right gradient takes each path once.
  std::vector<double> x_grad(double through_mean, double through_scale) const {
    std::vector<double> grad;
    for (int row = 0; row < rows; ++row) {
      const auto g = [&](int col) { return out_grad[row * cols + col] * gain[col]; };
      const double shift = through_mean * row_mean(g);
      const double stretch =
          through_scale * row_mean([&](int col) { return g(col) * normal(row, col); });
      for (int col = 0; col < cols; ++col) {
        grad.push_back(scale[row] * (g(col) - shift - normal(row, col) * stretch));
      }
    }
    return grad;
  }

  std::vector<double> column_sums(const std::function<double(int row, int col)>& factor) const {
    std::vector<double> sums(cols);
    for (int row = 0; row < rows; ++row) {
      for (int col = 0; col < cols; ++col)
        sums[col] += out_grad[row * cols + col] * factor(row, col);
    }
    return sums;
  }
};

void try_layer(Trial& trial, const Layer& layer) {
  const int rows = layer.rows, cols = layer.cols;
  Expected of_x(layer.x_grad(1, 1));
  of_x.with_cols(cols)
      .within({1e-4, 1e-4})
      .mistake(layer.x_grad(0, 0),
               "`mean` and `scale` are taken for constants, but both depend on x.")
      .mistake(layer.x_grad(0, 1),
               "the path through the mean is missing. Subtract the row's mean of g.")
      .mistake(layer.x_grad(1, 0),
               "the path through the scale is missing. Subtract n times the row's mean of g * n.")
      .mistake(layer.x_grad(cols, cols), "the two sums over a row are not divided by `cols`.");
  Expected of_gain(layer.column_sums([&](int row, int col) { return layer.normal(row, col); }));
  of_gain.within(sum_tolerance(rows + 100, 4))
      .mistake(layer.column_sums([&](int row, int col) { return layer.x[row * cols + col]; }),
               "gain_grad is made from x, but the gain multiplied n, the normalised x.");
  Expected of_bias(layer.column_sums([](int, int) { return 1; }));
  of_bias.within(sum_tolerance(rows + 100));

  const float* x = trial.input("x", layer.x);
  const float* mean = trial.input("mean", layer.mean);
  const float* scale = trial.input("scale", layer.scale);
  const float* gain = trial.input("gain", layer.gain);
  const float* out_grad = trial.input("out_grad", layer.out_grad);
  float* x_grad = trial.output<float>("x_grad", of_x);
  float* gain_grad = trial.output<float>("gain_grad", of_gain);
  float* bias_grad = trial.output<float>("bias_grad", of_bias);
  trial.run(
      [&] { solve(x, mean, scale, gain, out_grad, x_grad, gain_grad, bias_grad, rows, cols); });
}

}  // namespace

void set_exam(Exam& exam) {
  for (const auto& shape : {std::pair{1, 4},
                            {2, 1},
                            {3, 5},
                            {9, 33},
                            {3, 1027},
                            {263, 7},
                            {on_simulator() ? 35 : 2051, 257}}) {
    exam.add(format("rows = %d, cols = %d", shape.first, shape.second),
             [=](Trial& trial) { try_layer(trial, Layer(shape.first, shape.second)); });
  }
}

}  // namespace grader
