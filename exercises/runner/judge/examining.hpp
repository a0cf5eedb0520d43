// Runs a graded program, and gathers the records that its grader sends.
#pragma once

#include "runner/judge/answer.hpp"
#include "runner/judge/verdict.hpp"

namespace runner {

// A learner wants the smallest failure and its cause. Partial credit needs every case.
enum class Extent { to_first_failure, every_case };

// The CPU time that each case may take. Throws if LADDER_TIME_LIMIT is no such thing.
double seconds_for_a_case();

// Sets the stage's cases and steps, and its obstacle or refusal if there is one.
void examine(const fs::path& program, const Answer& answer, Extent extent, Stage& stage);

// Runs only that case, and has the simulator write its trace.
void trace_case(const fs::path& program, const Answer& answer, size_t number, const fs::path& page,
                Stage& stage);

}  // namespace runner
