// The program that an answer is linked into: `PROGRAM ANSWER.cu` runs the exercise's cases in turn.
// tools/judge runs it and reads its messages.
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <numeric>
#include <sstream>

#include "attempt.hpp"
#include "backend.hpp"
#include "common/errors.cuh"
#include "protocol.hpp"
#include "word_rules.hpp"

namespace grader {
namespace {

using protocol::Kind;

constexpr const char* state_is_left_behind =
    "one call leaves something behind for the next, since a case that passed now fails. A "
    "__device__ or static variable keeps its value between launches: reset it.";
constexpr const char* block_order_matters =
    "the answer is right only if block 0 runs first, and a GPU runs blocks in any order. "
    "__syncthreads() does not reach across blocks. Do what must come first, such as clearing a "
    "sum, before the launch, and what must come last in a kernel of its own.";

// The answer may redirect or close stdout.
const int judge = dup(STDOUT_FILENO);

void tell(Kind kind, const std::string& text = "") {
  std::fflush(nullptr);
  std::istringstream lines(text + '\n');
  for (std::string line; std::getline(lines, line);) {
    dprintf(judge, "%s%c%s\n", protocol::marker.c_str(), static_cast<char>(kind), line.c_str());
  }
}

// Whether the answer is right if the outputs start out full of this byte. It goes on past the
// failed case, whose right answer might happen to be 0.
bool passes_on(std::uint8_t fill, const std::vector<Case>& cases, size_t failed) {
  for (size_t i = failed; i < std::min(failed + 4, cases.size()); ++i) {
    if (!attempt(cases[i], fill).passed()) return false;
  }
  return true;
}

// Runs more cases, to learn why case number `failed` gave wrong values.
std::string investigate(const std::vector<Case>& cases, size_t failed, const Outcome& outcome) {
  if (!outcome.had_fault && failed > 0 && !attempt(cases[0], poisons[0]).passed()) {
    return state_is_left_behind;
  }
  const std::uint8_t other_poison = poisons[(failed + 1) % 2];
  if (!outcome.had_fault &&
      (passes_on(0, cases, failed) || passes_on(other_poison, cases, failed))) {
    return "the output is not cleared. The result depends on what it held before, which may be "
           "anything: give it its first value yourself.";
  }
  std::vector<Mismatch> mismatches{*outcome.mismatch};
  for (size_t i = failed + 1; i < cases.size() && !cases[i].is_timed; ++i) {
    const Outcome later = attempt(cases[i], poisons[i % 2]);
    if (later.device_is_lost) break;
    if (later.mismatch && later.mismatch->array == mismatches[0].array) {
      mismatches.push_back(*later.mismatch);
    }
  }
  return likely_cause(mismatches);
}

void tell_failure(const Outcome& outcome) {
  for (const std::string& problem : outcome.problems) tell(Kind::problem, problem);
  tell(Kind::failed);
}

// Runs the smaller cases again, up to half the size of them all, so that the verdict stays quick.
bool passes_in_reverse(const std::vector<Case>& cases, const std::vector<size_t>& sizes) {
  size_t allowance = std::accumulate(sizes.begin(), sizes.end(), size_t{0}) / 2;
  for (size_t i = 0; i < cases.size(); ++i) {
    if (sizes[i] > allowance) continue;
    allowance -= sizes[i];
    tell(Kind::next_case, cases[i].name + ", with the blocks in reverse order");
    backend::reverse_blocks(true);
    const Outcome outcome = attempt(cases[i], poisons[i % 2]);
    backend::reverse_blocks(false);
    if (outcome.passed()) continue;

    tell_failure(outcome);
    const bool is_order = outcome.device_is_lost || attempt(cases[i], poisons[i % 2]).passed();
    tell(Kind::likely_cause, is_order ? block_order_matters : state_is_left_behind);
    return false;
  }
  return true;
}

bool passes_cases(const std::vector<Case>& cases) {
  std::vector<size_t> sizes;
  for (size_t i = 0; i < cases.size(); ++i) {
    tell(Kind::next_case, cases[i].name);
    const Outcome outcome = attempt(cases[i], poisons[i % 2]);
    if (outcome.milliseconds) tell(Kind::time, format("%g", *outcome.milliseconds));
    sizes.push_back(outcome.array_bytes);
    if (outcome.passed()) continue;

    tell_failure(outcome);
    const bool is_open = outcome.likely_cause.empty() && outcome.mismatch;
    tell(Kind::likely_cause, is_open ? investigate(cases, i, outcome) : outcome.likely_cause);
    return false;
  }
  return !on_simulator() || passes_in_reverse(cases, sizes);
}

bool follows_rules(const Exam& exam, const char* answer) {
  std::ostringstream source;
  source << std::ifstream(answer).rdbuf();
  std::optional<std::string> problem = broken_word_rule(source.str(), exam.word_rules);
  if (exam.needs_kernel && backend::launches_so_far() == 0u) {
    problem = "The results are right, but no kernel was launched. Do the work on the GPU.";
  }
  if (!problem) return true;
  tell(Kind::next_case);
  tell(Kind::problem, *problem);
  tell(Kind::failed);
  return false;
}

ladder::Status grade(const char* answer) {
  Exam exam;
  set_exam(exam);
  try {
    CUDA_CHECK(cudaFree(nullptr));  // starts CUDA, off the first case's clock
    if (!passes_cases(exam.cases) || !follows_rules(exam, answer)) return ladder::Status::wrong;
    tell(Kind::passed);
    return ladder::Status::verified;
  } catch (const ladder::CannotRun& obstacle) {
    tell(Kind::cannot_run, obstacle.what());
    return obstacle.status;
  }
}

}  // namespace
}  // namespace grader

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("This program is a part of `./ladder check`.\n", stderr);
    return static_cast<int>(ladder::Status::bad_input);
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // so that a crash loses none of the answer's output
  return static_cast<int>(grader::grade(argv[1]));
}
