#include "grader.hpp"

void solve(float* data, size_t n, float gain);

namespace grader {
namespace {

void add_slice(Exam& exam, size_t n, size_t offset) {
  const std::string name =
      format("n = %zu, starting %zu bytes past a multiple of 16", n, 4 * offset);
  exam.add(name, [=](Trial& trial) {
    constexpr float gain = -2.5f;
    const std::vector<float> before = random_reals(n, n);
    std::vector<float> after = before;
    for (float& value : after) value *= gain;

    if (n > 4000) {
      const size_t with_quads = 2 * n / (4 * 32);
      trial.limit(Cost::global_requests, with_quads * 3 / 2,
                  "too many floats move singly. Load and store whole float4s wherever the slice "
                  "starts, and leave only its two ends to single floats.");
    }
    Expected expected(after);
    expected.if_unfinished("the floats that fill no whole quad are left out. Scale them singly.");
    float* data = trial.in_out("data", before, expected, {Memory::device, offset});
    trial.run([&] { solve(data, n, gain); });
  });
}

}  // namespace

void set_exam(Exam& exam) {
  for (const size_t n : {4, 8, 1, 2, 3, 5, 6, 7, 33, 1023, 1024, 1025, 1030, 4099, 20'011}) {
    for (size_t offset = 0; offset < 4; ++offset) add_slice(exam, n, offset);
  }
  if (!on_simulator()) add_slice(exam, 2'000'002, 1);
}

}  // namespace grader
