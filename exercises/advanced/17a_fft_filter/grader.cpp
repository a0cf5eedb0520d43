#include "grader.hpp"

void solve(float* signal, float* filter, float* out, int n);

namespace grader {
namespace {

std::vector<double> times(std::vector<double> values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

// Bin n / 2 of an even number of values.
double last_bin(const std::vector<float>& values) {
  double sum = 0;
  for (size_t i = 0; i < values.size(); ++i) sum += i % 2 ? -values[i] : values[i];
  return sum;
}

Expected expect_convolution(const std::vector<float>& signal, const std::vector<float>& filter) {
  const int n = signal.size();
  std::vector<double> right(n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) right[i] += double{filter[j]} * signal[(i - j + n) % n];
  }
  const char* unscaled =
      "every value is n times too large. cuFFT does not scale, so a transform and its inverse "
      "multiply by n.";
  Expected expected(right);
  expected.within({1e-4 * std::sqrt(n), 1e-4}).mistake(times(right, n), unscaled);
  if (n % 2 != 0) return expected;

  // What comes out if the last bin is multiplied by `gain`, and not by the filter's.
  const auto with_last_gain = [&](double gain) {
    const double error = last_bin(signal) * (gain - last_bin(filter)) / n;
    std::vector<double> wrong = right;
    for (int i = 0; i < n; ++i) wrong[i] += i % 2 ? -error : error;
    return wrong;
  };
  const char* unfiltered =
      "the error changes sign from one value to the next, so the highest frequency is not "
      "filtered. Count the bins of a real transform.";
  return expected.mistake(times(with_last_gain(1), n), unscaled)
      .mistake(with_last_gain(1), unfiltered)
      .mistake(with_last_gain(n), unfiltered);
}

}  // namespace

void set_exam(Exam& exam) {
  for (const int n : {3, 4, 6, 7, 32, 45, 100, 512, 1125, 2048}) {
    exam.add(format("n = %d", n), [n](Trial& trial) {
      const std::vector<float> values = random_reals(n, 1), taps = random_reals(n, 2);
      float* signal = trial.input("signal", values);
      float* filter = trial.input("filter", taps);
      float* out = trial.output<float>("out", expect_convolution(values, taps));
      // There are three transforms. Summing the products directly would read far more than they do.
      trial.rule("cuFFT does not do the work. Repair the detour through the spectrum.",
                 [n](const Activity& did) {
                   const size_t transformed = did.bytes_read_by_library("cufftExec");
                   const cudasim::Executed kernels = did.executed();
                   return transformed >= 2 * sizeof(float) * n &&
                          kernels.global.read + kernels.shared.read <= 16 * transformed;
                 });
      trial.run([&] { solve(signal, filter, out, n); });
    });
  }
}

}  // namespace grader
