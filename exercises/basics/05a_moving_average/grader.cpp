#include "grader.hpp"

#include <algorithm>

void solve(const float* in, float* out, int n);

namespace grader {
namespace {

constexpr size_t window = 20;

// No sum reaches back past a multiple of `piece`, and none is divided by less than `least_count`.
std::vector<double> averages(const std::vector<float>& values, size_t piece, size_t least_count) {
  std::vector<double> result(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    for (size_t back = 0; back < window && back <= i % piece; ++back) result[i] += values[i - back];
    result[i] /= double(std::clamp(i + 1, least_count, window));
  }
  return result;
}

void try_length(Trial& trial, size_t n) {
  const std::vector<float> values = random_reals(n, 1);
  Expected expected(averages(values, n, 1));
  expected.within({2e-5, 0});
  if (n < 10'000) {
    expected.mistake(averages(values, n, window),
                     "the first sums are divided by 20 too. out[i] has only i + 1 values to "
                     "average, until the window is full.");
    for (size_t block = 32; block <= 1024 && block < n; block *= 2) {
      expected.mistake(averages(values, block, 1),
                       "the halo holds zeros. A block's first outputs need the 19 inputs before "
                       "its own.");
    }
  }

  trial.rule(
      "the sums do not come from shared memory. This exercise is about a __shared__ tile.",
      [n](const Activity& did) { return did.executed().shared.read >= n * sizeof(float) / 2; });
  const float* in = trial.input("in", values);
  float* out = trial.output<float>("out", expected);
  trial.run([&] { solve(in, out, int(n)); });
}

}  // namespace

void set_exam(Exam& exam) {
  exam.add_lengths(5003, try_length);
  exam.add("n = 8192", [](Trial& trial) {
    const size_t n = 8192, least_sectors = 2 * n * sizeof(float) / 32;
    trial.limit(Cost::global_sectors, 4 * least_sectors,
                "each input is fetched many times. Let the block fetch it once, into its tile, and "
                "sum from there.");
    try_length(trial, n);
  });
}

}  // namespace grader
