#include "grader.hpp"

void solve(const float* x, const float* y, const float* z, float* points, int n);

namespace grader {
namespace {

Tally writes_not_by_tma() {
  const auto written = [](const Activity::Instruction& one) { return one.executed.global.written; };
  return {
      "of the bytes written to global memory do not leave by the TMA",
      [=](const Activity::Instruction& one) { return one.is("cp.async.bulk") ? 0 : written(one); },
      written};
}

void try_points(Trial& trial, int n) {
  const std::vector<float> packed = random_reals(3 * size_t(n), n);
  const auto coordinate = [&](const char* name, int axis) {
    std::vector<float> values(n);
    for (int i = 0; i < n; ++i) values[i] = packed[3 * i + axis];
    return trial.input(name, values);
  };
  const float *x = coordinate("x", 0), *y = coordinate("y", 1), *z = coordinate("z", 2);
  float* points = trial.output<float>("points", Expected(packed));
  trial.run([&] { solve(x, y, z, points, n); });
}

}  // namespace

void set_exam(Exam& exam) {
  for (const int n : {4, 36, 256, 260}) {
    exam.add(format("n = %d", n), [n](Trial& trial) { try_points(trial, n); });
  }
  exam.add("n = 20012", [](Trial& trial) {
    trial.limit(writes_not_by_tma(), 10,
                "plain stores cure the race by giving up the TMA, and cost the threads an "
                "instruction for every few bytes. Keep the bulk copy, and order the writes to the "
                "tile before it.");
    try_points(trial, 20'012);
  });
}

}  // namespace grader
