#include "grader.hpp"

#include <algorithm>
#include <numeric>

void solve(const int* in, const int* starts, int segments, int* sums, int* largest);

namespace grader {
namespace {

size_t bytes_read_by(const Activity& did, bool Activity::Launch::* kind) {
  size_t bytes = 0;
  for (const Activity::Launch& launch : did.launches)
    bytes += launch.*kind ? launch.global.read : 0;
  return bytes;
}

void try_segments(Trial& trial, const std::vector<int>& sizes, int highest_value) {
  std::vector<int> offsets{0}, totals;
  for (const int size : sizes) offsets.push_back(offsets.back() + size);
  const std::vector<int> values = random_integers(offsets.back(), 1, -1000, highest_value);
  for (size_t i = 0; i < sizes.size(); ++i) {
    totals.push_back(
        std::accumulate(values.begin() + offsets[i], values.begin() + offsets[i + 1], 0));
  }
  Expected greatest(std::vector{*std::max_element(totals.begin(), totals.end())});
  greatest.mistake(std::vector{0},
                   "the maximum starts from 0 in place of INT_MIN, or it is taken before the "
                   "children have run. Only a tail launch sees their sums.");

  const int* in = trial.input("in", values);
  const int* starts = trial.input("starts", offsets);
  int* sums = trial.output<int>("sums", Expected(totals));
  int* largest = trial.output<int>("largest", greatest);
  trial.rule(
      "cudaMemcpy is called. The lengths stay on the GPU: let a kernel read them and launch the "
      "children.",
      [](const Activity& did) { return did.copies == 0; });
  trial.rule("no child adds up the values. Let a kernel launch one for each segment.",
             [&](const Activity& did) {
               return bytes_read_by(did, &Activity::Launch::is_child) >=
                      values.size() * sizeof(int) / 2;
             });
  trial.rule("no tail launch reads the sums. Find the largest there.", [&](const Activity& did) {
    return bytes_read_by(did, &Activity::Launch::is_tail) >= sizes.size() * sizeof(int);
  });
  trial.run([&] { solve(in, starts, int(sizes.size()), sums, largest); });
}

}  // namespace

void set_exam(Exam& exam) {
  const auto add = [&](const char* name, const std::vector<int>& sizes, int highest_value) {
    exam.add(name, [=](Trial& trial) { try_segments(trial, sizes, highest_value); });
  };
  add("one segment of 1 negative value", {1}, -1);
  add("segments of 3, 1 and 2 negative values", {3, 1, 2}, -1);
  add("segments of 0, 33, 0, 257 and 0 values", {0, 33, 0, 257, 0}, 3000);
  add("segments of 5, 50021 and 1025 values", {5, 50'021, 1025}, 1000);
  std::vector<int> many = random_integers(300, 2, 20, 60);
  many.back() = 1;
  add("300 segments of negative values, the last of them the shortest", many, -900);
}

}  // namespace grader
