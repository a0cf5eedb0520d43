#include "grader.hpp"

#include <climits>

void solve(const int* in, const int* starts, int* out, int segments);

namespace grader {
namespace {

std::vector<int> random_starts(int segments, int shortest, int longest) {
  ladder::Random random(segments);
  std::vector<int> starts{0};
  for (int segment = 0; segment < segments; ++segment) {
    starts.push_back(starts.back() + (segment % 7 == 2 ? 0 : random.integer(shortest, longest)));
  }
  return starts;
}

void try_segments(Trial& trial, const std::vector<int>& bounds) {
  const int segments = bounds.size() - 1;
  const std::vector<int> values = random_integers(bounds.back(), 1, -99, 99);
  const auto sums_on_cpu = [&](int restart_every) {
    std::vector<int> sums = values;
    for (int segment = 0; segment < segments; ++segment) {
      for (int i = bounds[segment]; i < bounds[segment + 1]; ++i) {
        if ((i - bounds[segment]) % restart_every != 0) sums[i] += sums[i - 1];
      }
    }
    return sums;
  };
  Expected expected(sums_on_cpu(INT_MAX));
  std::vector<double> exclusive = expected.values;
  for (size_t i = 0; i < values.size(); ++i) exclusive[i] -= values[i];
  expected.mistake(exclusive, "each sum leaves out its own value. The scan should be inclusive.");
  for (const int lanes : {4, 8, 16, 32}) {
    expected.mistake(sums_on_cpu(lanes),
                     "the sum starts again with each pass of the tile. Carry the last lane's sum "
                     "over to the next pass.");
  }

  const int* in = trial.input("in", values);
  const int* starts = trial.input("starts", bounds);
  int* out = trial.output<int>("out", expected);
  trial.rule("the segments get no tiles. Give each a tile of threads, made by cg::tiled_partition.",
             [](const Activity& did) {
               return 2 * did.executed("call.note_tiled_partition").threads >
                      did.most(&Activity::Launch::busy_threads);
             });
  trial.run([&] { solve(in, starts, out, segments); });
}

}  // namespace

void set_exam(Exam& exam) {
  for (const auto& shape :
       {std::pair{1, 1}, {2, 4}, {4, 12}, {9, 40}, {33, 70}, {5, 2000}, {1031, 5}}) {
    exam.add(
        format("segments = %d, of length up to %d", shape.first, shape.second),
        [=](Trial& trial) { try_segments(trial, random_starts(shape.first, 1, shape.second)); });
  }
  exam.add("segments = 300, of length up to 60", [](Trial& trial) {
    const std::vector<int> starts = random_starts(300, 20, 60);
    trial.limit(Cost::global_sectors, starts.back(),
                "a thread works through a segment alone. Let the lanes of a tile take neighbouring "
                "values, and read each once.");
    try_segments(trial, starts);
  });
}

}  // namespace grader
