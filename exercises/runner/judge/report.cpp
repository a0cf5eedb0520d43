#include "runner/judge/report.hpp"

#include <csignal>

namespace runner {
namespace {

// Why a stage failed.
struct Explanation {
  std::string headline = {};  // to follow "FAIL on the simulator"
  Words output = {};          // of the compiler and the answer
  Words details = {};
  std::string likely_cause = {};
};

void explain_ending(const Step& step, Explanation& explanation) {
  const auto explain = [&](const std::string& problem, const std::string& cause) {
    explanation.details.push_back(problem);
    explanation.likely_cause = cause;
  };
  const auto [how, code, seconds] = *step.ending;
  if (how == Ending::How::out_of_time) {
    explain(format("It did not finish within the time limit of %g s.", seconds),
            "an endless loop. Check that each loop's variable moves towards its end: doubling 0 "
            "gives 0, and an unsigned value is never below 0.");
  } else if (how == Ending::How::out_of_memory) {
    explain("It used too much memory.", "a loop that allocates or prints without end.");
  } else if (how == Ending::How::signalled) {
    explain(format("It crashed: %s.", strsignal(code)),
            code == SIGABRT  ? "a failed assert, an uncaught exception or a damaged heap."
            : code == SIGFPE ? "an integer division by zero in host code."
                             : "host code follows a device pointer, or a bad one.");
  } else if (step.is_after_the_end) {
    explain("Every case passed, but the program then failed as it ended.",
            "a fault in the destructor of a static or global variable.");
  } else {
    explain(
        format("The program exited with status %d before the grader had seen the result.", code),
        std::string(code == 0 ? "" : "the error above, or else ") +
            "a call to exit(). solve() must return.");
  }
}

Explanation explain_step(const Step& step, const Stage& stage) {
  Explanation explanation{step.name.empty() ? "."
                                            : ". The smallest failing case is " + step.name + '.'};
  if (stage.compilation) explanation.output = stage.compilation->messages.lines();  // warnings
  append(explanation.output, step.printed.lines());
  for (const std::string& text : step.problems) append(explanation.details, lines_of(text));
  for (const std::string& text : step.findings) append(explanation.details, lines_of(text));
  for (const Limit& limit : step.limits) {
    if (limit.is_broken()) append(explanation.details, lines_of(limit.advice));
  }
  explanation.likely_cause = step.likely_cause;
  if (step.ending) explain_ending(step, explanation);
  return explanation;
}

Explanation explain_compilation(const Compilation& compilation) {
  Explanation explanation{": it does not compile."};
  if (!compilation.missing_solve.empty()) {
    explanation.likely_cause =
        "the file has no function " + compilation.missing_solve +
        ". Keep the starter's signature exactly, with no static, __global__ or extern \"C\".";
  } else if (compilation.ending.how != Ending::How::exited) {
    explanation.likely_cause = "the compiler ran out of time or memory.";
  } else {
    explanation.output = compilation.messages.lines();
    explanation.likely_cause = compilation.likely_cause;
  }
  return explanation;
}

std::string describe_refusal(const Refusal& refusal) {
  switch (refusal.kind) {
    case Refusal::Kind::no_work:
      return "The answer does no work: solve() is missing, empty, or still the starter's.";
    case Refusal::Kind::includes_solution:
      return "It includes " + refusal.detail + ", which comes with the course. Write your own.";
    case Refusal::Kind::forged_record:
      return "It writes to the grader's channel. Only the grader gives verdicts.";
    case Refusal::Kind::no_call:
      return "The results are right, but the program never calls " + refusal.detail +
             ". Let the library do the work.";
    default:
      return refusal.detail;
  }
}

Explanation explain_failure(const Stage& stage) {
  if (stage.refusal) return {".", {}, {describe_refusal(*stage.refusal)}};
  if (stage.does_not_compile()) return explain_compilation(*stage.compilation);
  return explain_step(*stage.first_failure(), stage);
}

// For a message that begins with FILE:LINE, that line of the answer.
std::string quotation(const std::string& message, const Verdict& verdict) {
  if (!starts_with(message, verdict.file + ':')) return "";
  const size_t number = std::strtoul(message.c_str() + verdict.file.size() + 1, nullptr, 10);
  const Words lines = lines_of(verdict.source);
  if (number == 0 || number > lines.size()) return "";
  return format("%5zu | %.200s", number, trimmed(lines[number - 1]).c_str());
}

std::string where(const Stage& stage) {
  return stage.place == Place::simulator ? "on the simulator"
         : stage.place == Place::gpu     ? "on the GPU"
                                         : "with nvcc";
}

std::string report_of_failure(const Stage& stage, const Verdict& verdict) {
  const Explanation explanation = explain_failure(stage);
  std::string report = "FAIL " + where(stage) + explanation.headline + '\n';
  // Indented, so that nothing an answer prints can pass for a verdict.
  const auto add = [&](const std::string& line) { report += "  " + printable(line) + '\n'; };
  for (const Words& lines : {explanation.output, explanation.details}) {
    for (const std::string& line : lines) {
      add(line);
      // A compiler quotes its errors itself.
      const std::string source = stage.does_not_compile() ? "" : quotation(line, verdict);
      if (!source.empty()) add(source);
    }
  }
  if (explanation.likely_cause.empty()) return report;
  return report + "Likely cause: " + printable(explanation.likely_cause) + '\n';
}

std::string report_of_stage(const Stage& stage, const Verdict& verdict) {
  if (stage.result() == Result::fail) return report_of_failure(stage, verdict);
  if (stage.result() == Result::skipped) {
    return "SKIP " + where(stage) + ": " + printable(stage.obstacle) + '\n';
  }
  if (stage.place == Place::nvcc) {
    return format("PASS with nvcc: it compiles for sm_%d.\n", stage.architecture);
  }
  return "PASS " + where(stage) + format(": %zu cases.\n", stage.cases) +
         (stage.race ? describe_race(*stage.race) + '\n' : "");
}

}  // namespace

const char* name_of(Result result) {
  constexpr const char* names[] = {"pass", "fail", "skipped", "missing"};
  return names[static_cast<int>(result)];
}

std::string report_of_last_stage(const Verdict& verdict) {
  return report_of_stage(verdict.stages.back(), verdict);
}

std::string closing_remark(const Verdict& verdict) {
  if (verdict.stages.empty()) return "There is no " + verdict.file + ".\n";
  const Stage& first = verdict.stages[0];
  if (first.place != Place::gpu || first.result() == Result::skipped) return "";
  return "Graded on the GPU alone: the simulator has not looked for races or bad accesses.\n";
}

std::string report_of(const Verdict& verdict) {
  std::string report;
  for (const Stage& stage : verdict.stages) report += report_of_stage(stage, verdict);
  return report + closing_remark(verdict);
}

std::string reason_of(const Verdict& verdict) {
  if (verdict.result() == Result::pass) return "";
  if (verdict.result() == Result::missing) return trimmed(closing_remark(verdict));
  const Stage& stage = verdict.stages.back();
  if (verdict.result() == Result::skipped) return where(stage) + ": " + stage.obstacle;

  const Explanation explanation = explain_failure(stage);
  // The simulator's findings and the compiler's errors name the line, so they come first.
  for (const std::string& line : explanation.output) {
    if (contains(line, ": error")) return trimmed(line);
  }
  const bool is_cut_short = stage.first_failure() && stage.first_failure()->ending;
  if (!explanation.details.empty() && !is_cut_short) return explanation.details[0];
  if (!explanation.likely_cause.empty()) return explanation.likely_cause;
  return "FAIL " + where(stage) + explanation.headline;
}

std::string describe_race(const Race& race) {
  const Medal* won = medal_for(race);
  const Medal* next = won ? won : std::end(medals);
  std::string text = format("Medal: %s. It takes %.3g ms, %.2f times the solution's %.3g ms.",
                            won ? won->name : "none", race.answer_ms,
                            race.answer_ms / race.solution_ms, race.solution_ms);
  if (next == std::begin(medals)) return text;
  --next;
  return text + format(" For %s, reach %g times.", next->name, next->most_ratio);
}

}  // namespace runner
