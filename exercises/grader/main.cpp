// The program that an answer is linked into. It runs the exercise's cases in turn, and then the
// checks that need a right answer to start from. The runner starts it and reads its records.
#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>

#include "attempt.hpp"
#include "channel.hpp"
#include "common/errors.cuh"

namespace grader {
namespace {

using backend::Measure;
using protocol::Kind;

constexpr const char* state_is_left_behind =
    "one call leaves something behind for the next, since a case that passed now fails. A "
    "__device__ or static variable keeps its value between launches: reset it.";
constexpr const char* block_order_matters =
    "the answer is right only if block 0 runs first, and a GPU runs blocks in any order. "
    "__syncthreads() does not reach across blocks. Do what must come first, such as clearing a "
    "sum, before the launch, and what must come last in a kernel of its own. A block that looks "
    "back at others must also cope with those that have not finished.";
constexpr const char* memory_leaks =
    "a leak. Free what solve() allocates, on the GPU and on the host, before it returns. Or "
    "allocate once, and use it again.";

// What is printed from here on would belong to no case.
void discard_output() {
  const int nothing = open("/dev/null", O_WRONLY);
  for (const int output : {STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, output);
}

class Sitting {
 public:
  Sitting(std::vector<Case> cases, const protocol::Request& request)
      : cases_(std::move(cases)), request_(request) {}

  bool passes() {
    tell({Kind::plan, "", double(cases_.size())});
    if (const size_t only = request_.first_case; request_.is_for_trace) {
      tell({Kind::case_started, cases_.at(only).name, double(only)});
      return run(only).passed();
    }
    for (size_t i = request_.first_case; i < cases_.size() && goes_on(); ++i) run_case(i);
    if (!on_simulator()) return !has_failed_;
    if (goes_on()) check_conduct();
    if (goes_on()) check_in_reverse();
    if (goes_on()) check_memory();
    return !has_failed_;
  }

  bool has_failed() const { return has_failed_; }

 private:
  struct RightCase {
    size_t number;
    Outcome outcome;
  };

  bool goes_on() const { return !has_failed_ || (request_.goes_on && !device_is_lost_); }

  Outcome run(size_t number) {
    Outcome outcome = attempt(cases_[number], poisons[number % 2]);
    device_is_lost_ |= outcome.device_is_lost;
    return outcome;
  }

  void fail(const std::string& likely_cause) {
    has_failed_ = true;
    if (!likely_cause.empty()) tell({Kind::likely_cause, likely_cause});
  }

  // Returns the first that is over its bound, which alone is explained.
  static const Measure* tell_measures(const std::vector<Measure>& measures) {
    const Measure* first_over = nullptr;
    for (const Measure& measure : measures) {
      if (!first_over && !measure.is_kept()) first_over = &measure;
      tell({Kind::limit, first_over == &measure ? measure.problem : "", double(measure.value),
            double(measure.bound), measure.name});
    }
    return first_over;
  }

  // ---- Cases

  void run_case(size_t number) {
    tell({Kind::case_started, cases_[number].name, double(number)});
    const Outcome outcome = run(number);
    most_bytes_ = std::max(most_bytes_, outcome.array_bytes);
    if (outcome.had_fault) tell({Kind::finding});
    for (const std::string& problem : outcome.problems) tell({Kind::problem, problem});
    if (outcome.milliseconds) tell({Kind::time, "", *outcome.milliseconds});

    const Measure* excess = nullptr;
    if (outcome.is_right()) {
      right_cases_.push_back({number, outcome});
      excess = tell_measures(outcome.costs);
    } else {
      for (const Measure& cost : outcome.costs) {
        tell({Kind::limit, "", INFINITY, double(cost.bound), cost.name});
      }
    }
    tell({outcome.is_right() ? Kind::case_right : Kind::case_wrong});

    if (!outcome.passed()) {
      const bool is_open = outcome.likely_cause.empty() && outcome.mismatch && !request_.goes_on;
      has_failed_ = true;  // even if the cases that are run to find the cause cannot be
      fail(is_open ? investigate(number, outcome) : outcome.likely_cause);
    } else if (excess) {
      fail(excess->advice);
    }
  }

  // Whether the answer is right if the outputs start out full of this byte. It goes on past the
  // failed case, whose right answer might happen to be 0.
  bool passes_on(std::uint8_t fill, size_t failed) const {
    for (size_t i = failed; i < std::min(failed + 4, cases_.size()); ++i) {
      if (!attempt(cases_[i], fill).passed()) return false;
    }
    return true;
  }

  // Runs more cases, to learn why case number `failed` gave wrong values.
  std::string investigate(size_t failed, const Outcome& outcome) {
    discard_output();
    if (!outcome.had_fault && failed > 0 && !run(0).passed()) return state_is_left_behind;
    const std::uint8_t other_poison = poisons[(failed + 1) % 2];
    if (!outcome.had_fault && (passes_on(0, failed) || passes_on(other_poison, failed))) {
      return "the output is not cleared. The result depends on what it held before, which may be "
             "anything: give it its first value yourself.";
    }
    std::vector<Mismatch> mismatches{*outcome.mismatch};
    for (size_t i = failed + 1; i < cases_.size() && !cases_[i].is_timed; ++i) {
      const Outcome later = run(i);
      if (later.device_is_lost) break;
      if (later.mismatch && later.mismatch->array == mismatches[0].array) {
        mismatches.push_back(*later.mismatch);
      }
    }
    return likely_cause(mismatches);
  }

  // ---- Checks

  // Only a large case tells: one thread, or the host, may well deal with a tiny one.
  void check_conduct() {
    const Outcome* largest = nullptr;
    for (const auto& [number, outcome] : right_cases_) {
      if (!largest || outcome.array_bytes >= largest->array_bytes) largest = &outcome;
    }
    if (!largest || 16 * largest->array_bytes < most_bytes_) return;

    tell({Kind::check_started});
    if (!largest->why_not_by_kernels.empty()) {
      tell({Kind::problem, "The results are right, but " + largest->why_not_by_kernels +
                               ". Do the work on the GPU, in a kernel."});
      fail("");
    } else if (const Measure* broken = tell_measures(largest->rules)) {
      fail(broken->advice);
    }
  }

  static void tell_as_findings(const Outcome& outcome) {
    if (outcome.had_fault) tell({Kind::finding});
    for (const std::string& problem : outcome.problems) tell({Kind::finding, problem});
  }

  // Runs again each case whose blocks communicate. So that the verdict stays quick, it takes only
  // the smaller of the others, up to half the size of them all.
  void check_in_reverse() {
    size_t allowance = 0;
    for (const RightCase& right : right_cases_) allowance += right.outcome.array_bytes / 2;
    for (const auto& [number, first] : right_cases_) {
      if (first.had_fault || (first.array_bytes > allowance && !first.blocks_communicate)) continue;
      allowance -= std::min(allowance, first.array_bytes);
      tell({Kind::check_started, cases_[number].name + ", with the blocks in reverse order"});
      backend::reverse_blocks(true);
      const Outcome outcome = run(number);
      backend::reverse_blocks(false);
      if (outcome.passed()) continue;

      tell_as_findings(outcome);
      if (!request_.goes_on) discard_output();
      const bool is_order = outcome.device_is_lost || run(number).passed();
      return fail(is_order ? block_order_matters : state_is_left_behind);
    }
  }

  // An answer may keep a buffer for later calls, and size it anew. But then it stops growing.
  void check_memory() {
    for (const auto& [number, first] : right_cases_) {
      if (first.had_fault || first.bytes_kept <= 0) continue;
      tell({Kind::check_started, cases_[number].name + ", run several times"});
      Outcome outcome = run(number);
      if (outcome.passed() && outcome.bytes_kept > 0) outcome = run(number);
      if (!outcome.passed()) {
        tell_as_findings(outcome);
        return fail(state_is_left_behind);
      }
      if (outcome.bytes_kept <= 0) continue;

      const std::string line = backend::line_of_allocation(outcome.last_kept);
      tell({Kind::finding,
            format("The result is right, but the memory in use grows by %lld bytes with each call.",
                   static_cast<long long>(outcome.bytes_kept))});
      if (!line.empty()) tell({Kind::finding, line + ": this allocation is never freed"});
      return fail(memory_leaks);
    }
  }

  const std::vector<Case> cases_;
  const protocol::Request request_;
  std::vector<RightCase> right_cases_;
  size_t most_bytes_ = 0;
  bool has_failed_ = false, device_is_lost_ = false;
};

ladder::Status grade(const protocol::Request& request) {
  Exam exam;
  set_exam(exam);
  Sitting sitting(std::move(exam.cases), request);
  try {
    CUDA_CHECK(cudaFree(nullptr));  // starts CUDA, off the first case's clock
    if (sitting.passes()) {
      tell({Kind::end, "", 1});
      return ladder::Status::verified;
    }
  } catch (const ladder::CannotRun& obstacle) {
    if (!sitting.has_failed()) {
      tell({Kind::cannot_run, obstacle.what()});
      return obstacle.status;
    }
  }
  tell({Kind::end, "", 0});
  return ladder::Status::wrong;
}

}  // namespace
}  // namespace grader

int main() {
  const auto request = grader::runners_request();
  if (!request) {
    std::fputs("This program is a part of `./ladder check`.\n", stderr);
    return static_cast<int>(ladder::Status::bad_input);
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // so that a crash loses none of the answer's output
  return static_cast<int>(grader::grade(*request));
}
