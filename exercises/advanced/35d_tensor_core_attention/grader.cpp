#include "attention_cases.hpp"

namespace grader {
namespace {

using namespace attention;

// What ldmatrix without .trans makes of the values: each 8 x 8 of them is transposed.
Job with_values_transposed(const Job& job) {
  Job wrong = job;
  for (int row = 0; row < job.heads * job.tokens; ++row) {
    const int key = row % job.tokens;
    for (int i = 0; i < head_size; ++i) {
      const int down = i % 8 - key % 8;
      wrong.v[row * head_size + i] =
          key + down < job.tokens ? job.v[(row + down) * head_size + i - down] : __float2half(0);
    }
  }
  return wrong;
}

void add_mistakes(const Job& job, Expected& expected) {
  add_mistakes_with_tiles(job, expected);
  expected.mistake(with_values_transposed(job).result(causal),
                   "the values are loaded as the keys are, but this sum runs down their columns. "
                   "Use ldmatrix with .trans.");
}

void limit_plain_arithmetic(Trial& trial, Inputs in) {
  const auto all = [](const Activity::Instruction& did) { return did.executed.multiply_adds; };
  const auto plain = [=](const Activity::Instruction& did) {
    return did.is("mma") || did.is("wmma") || did.is("wgmma") ? 0 : all(did);
  };
  trial.limit(Tally{"of the multiply-adds are not done by Tensor Cores", plain, all}, 25,
              "a product is still made one number at a time. Give a warp 16 queries, and use "
              "mma.sync both for the scores and for the weights times the values.");
  limit_traffic(trial, in);
}

}  // namespace

void set_exam(Exam& exam) {
  add_small_cases(exam, add_mistakes);
  add_case(exam, 1, 128, limit_plain_arithmetic);
  add_case(exam, 1, 256, limit_multiply_adds);
  add_gpu_cases(exam, 64, 4096);
}

}  // namespace grader
