#include "grader.hpp"

#include <numeric>

void solve(const int* in, int* out, size_t n);

namespace grader {
namespace {

Expected expect_scan(const std::vector<int>& values) {
  const size_t n = values.size();
  std::vector<int> sums(n);
  std::partial_sum(values.begin(), values.end(), sums.begin());
  Expected expected(sums);
  if (n > 100'000) return expected;

  // What comes out if sum i starts from in[first(i)], and not from in[0].
  const auto starting_from = [&](auto first) {
    std::vector<int> wrong = sums;
    for (size_t i = 0; i < n; ++i) wrong[i] -= first(i) > 0 ? sums[first(i) - 1] : 0;
    return wrong;
  };
  for (size_t tile = 32; tile <= 4096 && tile < n; tile *= 2) {
    expected.mistake(
        starting_from([tile](size_t i) { return i / tile * tile; }),
        format("the sum starts again every %zu values. Add the total of all that comes before.",
               tile));
    expected.mistake(
        starting_from([tile](size_t i) { return i < tile ? 0 : (i / tile - 1) * tile; }),
        "a tile gets the total of the one before it, but needs that of all before it. Scan the "
        "totals too.");
  }
  std::vector<int> exclusive = sums;
  for (size_t i = 0; i < n; ++i) exclusive[i] -= values[i];
  return expected.mistake(exclusive,
                          "each sum leaves out its own value. The scan should be inclusive.");
}

}  // namespace

void set_exam(Exam& exam) {
  exam.add_lengths(66'001, [](Trial& trial, size_t n) {
    const std::vector<int> values = random_integers(n, n, -99, 99);
    const int* in = trial.input("in", values);
    int* out = trial.output<int>("out", expect_scan(values));
    trial.rule("code from Thrust or CUB runs on the GPU. Write the scan yourself.",
               [](const Activity& did) {
                 return did.threads_in_header("/thrust/") + did.threads_in_header("/cub/") == 0;
               });
    trial.run([&] { solve(in, out, n); });
  });
}

}  // namespace grader
