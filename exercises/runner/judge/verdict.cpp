#include "runner/judge/verdict.hpp"

namespace runner {
namespace {

constexpr int points_for_compiling = 10, points_for_cases = 40, points_for_no_findings = 25,
              points_for_limits = 25;

// Being free of findings, and within the limits, counts only as far as the results are right. An
// answer that does nothing has no races, and costs nothing.
int partial_score(const Stage& stage) {
  // nvcc is asked only about an answer that has passed the rest.
  if (stage.place == Place::nvcc) return 100 - points_for_compiling;
  const bool lacks_a_call = stage.refusal && stage.refusal->kind == Refusal::Kind::no_call;
  if (stage.does_not_compile() || (stage.refusal && !lacks_a_call)) return 0;

  size_t right_cases = 0;
  bool has_finding = false, breaks_a_limit = lacks_a_call;
  for (const Step& step : stage.steps) {
    const bool is_right_case = step.is_case && step.values == Step::Values::right;
    // A problem outside any case voids them all: the host has made the results.
    if (!step.is_case && !step.problems.empty()) return points_for_compiling;
    right_cases += is_right_case;
    // A crash costs the case that it cuts short. Anywhere else it counts as a finding.
    has_finding |= !step.findings.empty() || (step.ending && (!step.is_case || is_right_case));
    breaks_a_limit |= step.breaks_a_limit();
  }
  const size_t points = points_for_cases + (has_finding ? 0 : points_for_no_findings) +
                        (breaks_a_limit ? 0 : points_for_limits);
  return points_for_compiling +
         static_cast<int>(points * right_cases / std::max<size_t>(stage.cases, 1));
}

}  // namespace

Status status_of(Result result) {
  return result == Result::pass      ? Status::verified
         : result == Result::skipped ? Status::cannot_run
                                     : Status::wrong;
}

void Transcript::add(const std::string& line) {
  constexpr size_t usual_lines = 24, longest_line = 600;
  if (lines_.size() < (contains(line, "error") ? 2 * usual_lines : usual_lines)) {
    lines_.push_back(line.size() > longest_line ? line.substr(0, longest_line) + "..." : line);
  } else {
    ++left_out_;
  }
}

Words Transcript::lines() const {
  Words all = lines_;
  if (left_out_) all.push_back(format("(and %zu more lines)", left_out_));
  return all;
}

bool Step::breaks_a_limit() const {
  return std::any_of(limits.begin(), limits.end(), std::mem_fn(&Limit::is_broken));
}

bool Step::failed() const {
  return values == Values::wrong || ending || !problems.empty() || !findings.empty() ||
         breaks_a_limit();
}

const Medal* medal_for(const Race& race) {
  for (const Medal& medal : medals) {
    if (race.answer_ms <= medal.most_ratio * race.solution_ms) return &medal;
  }
  return nullptr;
}

bool Stage::does_not_compile() const {
  return obstacle.empty() && compilation && !compilation->ending.succeeded();
}

const Step* Stage::first_failure() const {
  const auto step = std::find_if(steps.begin(), steps.end(), std::mem_fn(&Step::failed));
  return step == steps.end() ? nullptr : &*step;
}

double Stage::milliseconds() const {
  double total = 0;
  for (const Step& step : steps) total += step.milliseconds;
  return total;
}

Result Stage::result() const {
  if (refusal || does_not_compile() || first_failure()) return Result::fail;
  return obstacle.empty() ? Result::pass : Result::skipped;
}

Result Verdict::result() const {
  Result result = stages.empty() ? Result::missing : Result::skipped;
  for (const Stage& stage : stages) {
    if (stage.result() != Result::skipped) result = stage.result();
  }
  return result;
}

std::string Verdict::medal() const {
  for (const Stage& stage : stages) {
    if (const Medal* medal = stage.race ? medal_for(*stage.race) : nullptr) return medal->name;
  }
  return "";
}

std::optional<int> Verdict::score() const {
  switch (result()) {
    case Result::pass:
      return 100;
    case Result::fail:
      return std::min(partial_score(stages.back()), is_starter ? points_for_compiling : 100);
    case Result::missing:
      return 0;
    default:
      return std::nullopt;
  }
}

}  // namespace runner
