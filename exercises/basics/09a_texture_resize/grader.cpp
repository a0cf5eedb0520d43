#include "grader.hpp"

#include <algorithm>

void solve(const float* in, int in_rows, int in_cols, float* out, int rows, int cols);

namespace grader {
namespace {

struct Shape {
  int in_rows, in_cols, rows, cols;
};

enum class Slip { none, no_half_pixel, point_filter, border, wrap };

std::vector<double> resize_on_cpu(const std::vector<float>& in, Shape shape, Slip slip) {
  const auto texel = [&](int row, int col) -> double {
    if (slip == Slip::wrap) {
      row = (row + shape.in_rows) % shape.in_rows;
      col = (col + shape.in_cols) % shape.in_cols;
    }
    const int y = std::clamp(row, 0, shape.in_rows - 1), x = std::clamp(col, 0, shape.in_cols - 1);
    return slip == Slip::border && (y != row || x != col) ? 0 : in[y * shape.in_cols + x];
  };
  // Measured from the first texel's centre.
  const auto position = [&](int pixel, int pixels, int texels) {
    const double exact = (pixel + (slip == Slip::no_half_pixel ? 0 : 0.5)) * texels / pixels;
    return slip == Slip::point_filter ? std::floor(exact) : exact - 0.5;
  };
  const auto mix = [](double a, double b, double share) { return a + share * (b - a); };

  std::vector<double> out;
  for (int row = 0; row < shape.rows; ++row) {
    for (int col = 0; col < shape.cols; ++col) {
      const double y = position(row, shape.rows, shape.in_rows);
      const double x = position(col, shape.cols, shape.in_cols);
      const int top = int(std::floor(y)), left = int(std::floor(x));
      out.push_back(mix(mix(texel(top, left), texel(top, left + 1), x - left),
                        mix(texel(top + 1, left), texel(top + 1, left + 1), x - left), y - top));
    }
  }
  return out;
}

void try_shape(Trial& trial, Shape shape) {
  const std::vector<float> picture = random_reals(size_t(shape.in_rows) * shape.in_cols, 1, 0, 1);
  const auto resized = [&](Slip slip) { return resize_on_cpu(picture, shape, slip); };
  Expected expected(resized(Slip::none));
  // Each of the two weights may be 1 / 256 off.
  expected.with_cols(shape.cols).within({0.01, 0});
  expected.mistake(resized(Slip::no_half_pixel),
                   "the half pixel is missing. A pixel's centre is at (col + 0.5, row + 0.5).");
  expected.mistake(resized(Slip::point_filter),
                   "each pixel is its nearest texel. Blending needs cudaFilterModeLinear.");
  expected.mistake(resized(Slip::border),
                   "the edges are blended with 0. The address mode must be clamp, on both axes.");
  expected.mistake(resized(Slip::wrap),
                   "each edge is blended with the opposite one. An address mode that is left at 0 "
                   "means wrap: set both to clamp.");

  const float* in = trial.input("in", picture, {Memory::host});
  float* out = trial.output<float>("out", expected);
  trial.rule("the picture is not read through a texture object.", [](const Activity& did) {
    const size_t by_texture = did.executed("tex").global.read + did.executed("tld4").global.read;
    return 2 * by_texture > did.executed().global.read;
  });
  trial.run([&] { solve(in, shape.in_rows, shape.in_cols, out, shape.rows, shape.cols); });
}

}  // namespace

void set_exam(Exam& exam) {
  for (const Shape shape : {Shape{1, 1, 1, 1},
                            {2, 2, 4, 4},
                            {1, 3, 2, 8},
                            {3, 5, 3, 5},
                            {5, 1, 70, 2},
                            {7, 9, 34, 66},
                            {61, 95, 20, 36},
                            {45, 31, 130, 98}}) {
    exam.add(format("%d x %d to %d x %d", shape.in_rows, shape.in_cols, shape.rows, shape.cols),
             [shape](Trial& trial) { try_shape(trial, shape); });
  }
}

}  // namespace grader
