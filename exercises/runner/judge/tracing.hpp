// `check --trace`: runs one case again, alone, and keeps the simulator's trace of it.
#pragma once

#include "runner/judge/judge.hpp"

namespace runner {

// Throws unless a page can be written there, with no harm to the answer.
void check_trace_path(const fs::path& page, const fs::path& answer);

// Of the cases that the simulator ran, the one that failed or else the last. Nothing if it ran
// none.
std::optional<size_t> case_to_trace(const Verdict& verdict);

// Returns what to tell the learner.
std::string write_trace(const Machine& machine, const Exercise& exercise, const Verdict& verdict,
                        const fs::path& page);

}  // namespace runner
