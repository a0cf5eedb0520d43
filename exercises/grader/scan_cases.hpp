// What the rungs of the Scan ladder share.
#pragma once

#include <algorithm>
#include <numeric>

#include "grader.hpp"

void solve(const int* in, int* out, int n, void* scratch);

namespace grader {

inline Expected expect_running_sums(const std::vector<int>& values) {
  std::vector<int> sums(values.size());
  std::partial_sum(values.begin(), values.end(), sums.begin());
  Expected expected(sums);
  if (values.size() > 100'000) return expected;

  for (size_t part = 32; part < values.size(); part *= 2) {
    for (size_t i = 0; i < values.size(); ++i) sums[i] = values[i] + (i % part ? sums[i - 1] : 0);
    expected.mistake(sums, format("the sum starts again every %zu values. Add the total of all "
                                  "that comes before.",
                                  part));
  }
  return expected;
}

inline void try_scan(Trial& trial, int n) {
  const std::vector<int> values = random_integers(n, n, -99, 99);
  const int* in = trial.input("in", values);
  int* out = trial.output<int>("out", expect_running_sums(values));
  void* scratch = trial.scratch<unsigned char>("scratch", n / 16 + 256);
  trial.run([&] { solve(in, out, n, scratch); });
}

// The launch that reads the most.
inline const Activity::Launch& scanning_launch(const Activity& did) {
  static const Activity::Launch none;
  const auto most =
      std::max_element(did.launches.begin(), did.launches.end(),
                       [](auto& a, auto& b) { return a.global.read < b.global.read; });
  return most == did.launches.end() ? none : *most;
}

inline void demand_shuffles(Trial& trial, size_t n) {
  trial.limit(Cost::shared_requests, n / 6,
              "lanes pass their sums through shared memory. Within a warp, use shuffles, and keep "
              "shared memory for one total from each warp's whole share.");
  trial.limit(Cost::global_sectors, n / 3,
              "values are read or written twice, or the lanes' accesses are strided. Load each row "
              "of 32 once, and keep it in registers until it is stored.");
  trial.rule("few sums pass between lanes by shuffles. Scan each row with __shfl_up_sync.",
             [=](const Activity& did) { return 32 * did.executed("shfl").threads >= n; });
  trial.rule("code from Thrust or CUB does the scan. Write it yourself.", [](const Activity& did) {
    return did.threads_in_header("/thrust/") + did.threads_in_header("/cub/") == 0;
  });
}

inline void demand_whole_blocks(Trial& trial, size_t n) {
  demand_shuffles(trial, n);
  trial.rule(
      "a warp works alone. Give at least four warps of a block a share each, and let them pass on "
      "their totals through shared memory.",
      [](const Activity& did) {
        const Activity::Launch& launch = scanning_launch(did);
        return launch.busy_threads >= 128 && 40 * launch.most_by_one_thread <= launch.accesses;
      });
}

// `demand` states the rung's limits, for the largest case.
inline void add_scans(Exam& exam, int largest, int timed, void (*demand)(Trial&, size_t n)) {
  for (const int n : {1, 2, 33, 1024, 1025, 4099, 16'385, largest}) {
    exam.add(format("n = %d", n), [=](Trial& trial) {
      if (n == largest) demand(trial, n);
      try_scan(trial, n);
    });
  }
  exam.add_timed(format("n = %d", timed), [=](Trial& trial) { try_scan(trial, timed); });
}

}  // namespace grader
