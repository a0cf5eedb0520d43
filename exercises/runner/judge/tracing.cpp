#include "runner/judge/tracing.hpp"

#include <unistd.h>

#include "runner/judge/compiling.hpp"

namespace runner {
namespace {

constexpr size_t largest_page = 20'000'000;

// As the page's data would hold it, so that a file's name cannot become markup.
std::string as_in_page(const std::string& name) {
  std::string text;
  for (const char letter : name) {
    const bool is_plain =
        static_cast<unsigned char>(letter) >= ' ' && !contains("<\"\\", {&letter, 1});
    text += is_plain ? std::string(1, letter) : format("\\u%04x", letter);
  }
  return text;
}

}  // namespace

void check_trace_path(const fs::path& page, const fs::path& answer) {
  if (page.extension() != ".html") {
    throw BadInput("--trace needs the name of a page to write, such as run.html");
  }
  if (is_same_place(page, answer)) {
    throw BadInput("'" + page.string() + "' is your answer; give the trace another name");
  }
  const fs::path folder = fs::absolute(page).parent_path();
  if (!is_folder(folder) || access(folder.c_str(), W_OK) != 0 || is_folder(page)) {
    throw BadInput("cannot write the trace to '" + page.string() + "'");
  }
}

std::optional<size_t> case_to_trace(const Verdict& verdict) {
  const Stage& stage = verdict.stages.front();
  if (stage.place != Place::simulator) return std::nullopt;
  const Step* failure = stage.first_failure();
  std::optional<size_t> number;
  for (const Step& step : stage.steps) {
    if (!step.is_case) continue;
    number = number ? *number + 1 : 0;
    // A later check that runs a case again is named after it.
    if (failure && (failure == &step || starts_with(failure->name, step.name + ", "))) break;
  }
  return number;
}

std::string write_trace(const Machine& machine, const Exercise& exercise, const Verdict& verdict,
                        const fs::path& page) {
  const std::optional<size_t> number = case_to_trace(verdict);
  if (!number) return "There is no trace, since no case ran on the simulator.\n";

  const Answer answer(verdict.file, as_in_page(verdict.file));
  const fs::path program = answer.scratch_folder() / exercise.name,
                 draft = answer.scratch_folder() / "trace.html";
  Stage stage{Place::simulator};
  compile(machine.recipe(exercise, Place::simulator), answer, program, stage);
  if (stage.result() == Result::pass) trace_case(program, answer, *number, draft, stage);
  const auto is_case = [](const Step& step) { return step.is_case; };
  const auto traced = std::find_if(stage.steps.begin(), stage.steps.end(), is_case);
  if (traced == stage.steps.end() || !is_file(draft)) {
    return "There is no trace, since the program ended before it could write one.\n";
  }
  ladder::write_file(page, answer.with_own_names(read_bytes(draft, largest_page)));
  return "Open " + page.string() + " in a browser to step through the case " + traced->name + ".\n";
}

}  // namespace runner
