#include <cuda_fp16.h>

#include "grader.hpp"

void solve(const half* x, const half* gain, half* out, int rows, int cols);

namespace grader {
namespace {

constexpr double epsilon = 1e-5, largest_half = 65504;

void try_rows(Trial& trial, int rows, int cols, float size) {
  const std::vector<half> values = random_reals<half>(size_t(rows) * cols, 1, -size / 2, size);
  const std::vector<half> gains = random_reals<half>(cols, 2, -2, 2);
  const std::vector<double> wide = as_doubles(values);
  const auto divided_by = [&](auto divisor_of_squares) {
    std::vector<double> out(wide.size());
    for (size_t start = 0; start < wide.size(); start += cols) {
      double squares = 0;
      for (int col = 0; col < cols; ++col) squares += wide[start + col] * wide[start + col];
      for (int col = 0; col < cols; ++col) {
        out[start + col] =
            wide[start + col] / divisor_of_squares(squares) * __half2float(gains[col]);
      }
    }
    return out;
  };
  const auto right = [=](double squares) { return std::sqrt(squares / cols + epsilon); };
  const auto overflowed = [=](double squares) {
    return squares > largest_half ? HUGE_VAL : right(squares);
  };

  Expected expected(divided_by(right));
  expected.with_cols(cols)
      .within({1e-4, 3e-3})
      .mistake(divided_by([](double squares) { return std::sqrt(squares + epsilon); }),
               "the sum of the squares is not divided by `cols`.")
      .mistake(divided_by([=](double squares) { return std::sqrt(squares / cols) + epsilon; }),
               "epsilon is added after the square root. It belongs under it.")
      .mistake(divided_by([=](double squares) { return std::sqrt(squares / cols); }),
               "epsilon is missing, which matters in a row of tiny values.")
      .mistake(divided_by(overflowed),
               "the squares overflow, as a half ends at 65504. Square and sum in floats.");
  const half* x = trial.input("x", values);
  const half* gain = trial.input("gain", gains);
  half* out = trial.output<half>("out", expected);
  trial.run([&] { solve(x, gain, out, rows, cols); });
}

void add_rows(Exam& exam, int rows, int cols, float size = 1) {
  exam.add(format("%d x %d values up to %g", rows, cols, size),
           [=](Trial& trial) { try_rows(trial, rows, cols, size); });
}

}  // namespace

void set_exam(Exam& exam) {
  add_rows(exam, 1, 1);
  add_rows(exam, 1, 4);
  add_rows(exam, 3, 33);
  add_rows(exam, 3, 70, 0.002f);
  add_rows(exam, 3, 70, 5000);
  add_rows(exam, 35, 257);
  add_rows(exam, on_simulator() ? 3 : 1031, 4099);
}

}  // namespace grader
