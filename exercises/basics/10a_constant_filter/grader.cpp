#include "grader.hpp"

void solve(const float* in, float* out, size_t n, const float* taps, int tap_count);

namespace grader {
namespace {

std::vector<double> filter_on_cpu(const std::vector<float>& in, const std::vector<float>& taps) {
  std::vector<double> out(in.size());
  for (size_t t = 0; t < taps.size(); ++t) {
    for (size_t i = t; i < in.size(); ++i) out[i] += double{taps[t]} * in[i - t];
  }
  return out;
}

// A block may copy the taps out of constant memory just once. They are all that the host has to
// upload, so what a kernel reads of any other small upload counts against it.
bool reads_constant_taps(const Activity& did, size_t n, int tap_count) {
  size_t from_elsewhere = 0;
  for (const Activity::Allocation& memory : did.allocations) {
    const bool is_other_upload = memory.is_filled_by_host && memory.kind != memory.constant;
    if (is_other_upload && memory.size < n * sizeof(float))
      from_elsewhere += memory.by_kernels.read;
  }
  const size_t blocks = did.most(&Activity::Launch::busy_blocks);
  const size_t from_constant = did.executed().constant.read;
  return from_constant >= (blocks + 1) / 2 * tap_count * sizeof(float) &&
         from_constant > from_elsewhere;
}

void try_filter(Trial& trial, size_t n, int tap_count) {
  const std::vector<float> signal = random_reals(n, 1), weights = random_reals(tap_count, n + 1);
  Expected expected(filter_on_cpu(signal, weights));
  expected.within(sum_tolerance(tap_count + 2));
  expected.mistake(filter_on_cpu(signal, {weights.rbegin(), weights.rend()}),
                   "the taps are applied backwards. taps[0] goes with in[i], the newest value.");
  expected.mistake(std::vector<float>(n),
                   "the kernel sees taps that are all 0. Fill the __constant__ array with "
                   "cudaMemcpyToSymbol, which takes the array itself and a size in bytes.");
  expected.mistake(filter_on_cpu(signal, {weights.begin(), weights.begin() + tap_count / 4}),
                   "only a quarter of the taps arrive. The size of a copy is in bytes.");

  const float* in = trial.input("in", signal);
  const float* taps = trial.input("taps", weights, {Memory::host});
  float* out = trial.output<float>("out", expected);
  trial.rule(
      "the taps that the kernel uses are not in constant memory. Keep them in a __constant__ "
      "array.",
      [=](const Activity& did) { return reads_constant_taps(did, n, tap_count); });
  trial.run([&] { solve(in, out, n, taps, tap_count); });
}

}  // namespace

void set_exam(Exam& exam) {
  std::vector<std::pair<int, int>> sizes{{1, 4},    {2, 4},     {5, 4},     {33, 8},
                                         {3, 64},   {255, 1},   {257, 64},  {1024, 64},
                                         {1025, 7}, {4099, 33}, {20'011, 5}};
  if (!on_simulator()) sizes.emplace_back(1'000'003, 63);
  for (const auto& size : sizes) {
    exam.add(format("n = %d, tap_count = %d", size.first, size.second),
             [=](Trial& trial) { try_filter(trial, size.first, size.second); });
  }
}

}  // namespace grader
