#include "fp32_ladder.hpp"

void grader::set_exam(Exam& exam) {
  fp32::add_cases(exam, fp32::split_k);
  // Its k is no whole number of stretches, nor of slices.
  constexpr ProductShape skinny{16, 20, 700};
  exam.add(skinny.text(), [=](Trial& trial) {
    trial.limit(Cost::busiest_block_percent, 20,
                "too few blocks are busy, as C has too few tiles. Cut k into stretches, give each "
                "its own block, and add up their sums.");
    try_shape(trial, skinny);
  });
  fp32::add_timed_case(exam, {256, 256, 16384});
}
