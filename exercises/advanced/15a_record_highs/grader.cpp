#include "grader.hpp"

#include <algorithm>

int solve(const int* in, int* records, int n);

namespace grader {
namespace {

// The indices i for which beats(i, the highest value before i) holds, and 0.
template <class Beats>
std::vector<int> find_records(const std::vector<int>& values, Beats beats) {
  std::vector<int> records{0};
  for (int i = 1, highest = values[0]; i < int(values.size()); ++i) {
    if (beats(i, highest)) records.push_back(i);
    highest = std::max(highest, values[i]);
  }
  return records;
}

const char* likely_cause(const std::vector<int>& values, const std::vector<int>& got) {
  if (got == find_records(values, [&](int i, int highest) { return values[i] >= highest; })) {
    return "a value that only equals the record is counted. It must be greater.";
  }
  if (got == find_records(values, [&](int i, int) { return values[i] > values[i - 1]; })) {
    return "each value is compared with the one before it, not with all of them.";
  }
  if (got.empty()) return "nothing is counted. Return the number of indices that were written.";
  if (got[0] != 0) return "index 0 is missing. It is a record even if its value is negative.";
  return "";
}

void try_values(Trial& trial, const std::vector<int>& values) {
  const int n = int(values.size());
  const int* in = trial.input("in", values);
  int* records = trial.scratch<int>("records", n);
  int count = 0;
  trial.rule("a kernel of your own runs. Let Thrust's algorithms launch the kernels.",
             [](const Activity& did) {
               return std::all_of(
                   did.launches.begin(), did.launches.end(),
                   [](const Activity::Launch& launch) { return launch.is_from_library; });
             });
  trial.run([&] { count = solve(in, records, n); });

  const auto right = find_records(values, [&](int i, int highest) { return values[i] > highest; });
  const std::string wrong_count =
      format("solve() returns %d, but should return %zu.", count, right.size());
  trial.require(count >= 0 && count <= n, wrong_count);
  const std::vector<int> got = trial.download(records, n);
  const char* cause = likely_cause(values, {got.begin(), got.begin() + count});
  trial.require(size_t(count) == right.size(), wrong_count, cause);
  const size_t at = std::mismatch(right.begin(), right.end(), got.begin()).first - right.begin();
  if (at == right.size()) return;
  trial.require(false, format("records[%zu] is %d, but should be %d.", at, got[at], right[at]),
                got[at] == values[right[at]] ? "it holds the values, not their indices." : cause);
}

}  // namespace

void set_exam(Exam& exam) {
  const auto add = [&](const char* name, const std::vector<int>& values) {
    exam.add(name, [=](Trial& trial) { try_values(trial, values); });
  };
  add("in = {5}", {5});
  add("in = {3, 1, 4, 4, 2, 3, 9}", {3, 1, 4, 4, 2, 3, 9});
  add("in = {-5, -7, -2}", {-5, -7, -2});
  add("in = {1, 2, 3, 4}", {1, 2, 3, 4});
  exam.add_lengths(50'021, [](Trial& trial, size_t n) {
    // Noise on a slope that crosses zero gives many records, and many ties.
    std::vector<int> values = random_integers(n, n, -9, 9);
    for (size_t i = 0; i < n; ++i) values[i] += int(i / 4) - int(n / 8);
    try_values(trial, values);
  });
}

}  // namespace grader
