#include "runner/learner.hpp"

#include <ctime>
#include <utility>

#include "runner/judge/report.hpp"
#include "runner/judge/tracing.hpp"
#include "runner/terminal.hpp"

namespace runner {
namespace {

constexpr const char* course_is_finished =
    "You have passed every exercise that this machine can grade.\n";

std::string label_of(const Exercise& exercise) {
  return trimmed(exercise.number + ' ' + exercise.name);
}

// For a terminal, where a link is a path.
std::string readable(const Exercise& exercise, const std::string& markdown) {
  return as_plain_text(with_links(exercise, markdown, [](const auto& words, const auto& target) {
    return words + " (" + short_path(target) + ')';
  }));
}

void show_rule(const std::string& heading) {
  const std::time_t now = std::time(nullptr);
  char clock[16];
  std::strftime(clock, sizeof clock, "%T", std::localtime(&now));
  show(format("\n---- %s %s\n", clock, heading.c_str()));
}

// Changes with each save. Empty while the file is missing or empty, as it is for a moment when some
// editors save.
std::string version_of(const fs::path& file) {
  std::error_code absent;
  const auto saved = fs::last_write_time(file, absent);
  if (absent || fs::is_empty(file, absent)) return "";
  return std::to_string(saved.time_since_epoch().count()) + contents_if_any(file);
}

std::string await_save(const Exercise& exercise, const fs::path& file, const std::string& seen) {
  for (int empty_polls = 0;; sleep_milliseconds(50)) {
    std::string version = version_of(file);
    if (!version.empty() && version != seen) return version;
    empty_polls = version.empty() ? empty_polls + 1 : 0;
    if (empty_polls == 20) {
      show_rule(short_path(file) + " is empty or missing");
      show("For a fresh starter, delete it and run ./ladder start " + exercise.name + ".\n");
    }
  }
}

}  // namespace

void Learner::start(const std::string& name) const {
  const Exercise* exercise = name.empty() ? unfinished() : &catalogue_.named(name);
  if (!exercise) return show(course_is_finished);
  begin(*exercise);
  show("Then ./ladder check grades it, or ./ladder watch on every save.\nStuck? ./ladder hint\n");
}

void Learner::hint(const std::string& name) const {
  const Exercise& exercise = named_or_current(name);
  const size_t total = exercise.hints.size(), shown = workspace_.reveal_hint(exercise);
  for (size_t i = 0; i < shown; ++i) {
    show(format("Hint %zu of %zu for %s:\n", i + 1, total, exercise.name.c_str()) +
         readable(exercise, exercise.hints[i]) + '\n');
  }
  show(total == 0 ? exercise.name + " has no hints.\n"
       : shown < total
           ? "Ask again for the next hint.\n"
           : "That was the last. ./ladder solution " + exercise.name + " shows an answer.\n");
}

// The explanation is a comment, so that the whole compiles.
void Learner::solution(const std::string& name) const {
  const Exercise& exercise = named_or_current(name);
  std::puts(read_bytes(exercise.folder / "solution.cu").c_str());
  for (const std::string& line : lines_of(readable(exercise, exercise.explanation))) {
    show(line.empty() ? "//\n" : "// " + line + '\n');
  }
}

void Learner::progress() const {
  size_t passed = 0;
  std::string sheet;
  for (const Exercise& exercise : catalogue_.exercises) {
    if (exercise.sheet() != sheet) std::printf("\nexercises: %s\n", exercise.sheet().c_str());
    sheet = exercise.sheet();
    passed += workspace_.has_passed(exercise);
    std::string row = format("  %3s %-29s %-17s %s", exercise.number.c_str(), exercise.name.c_str(),
                             exercise.sort().c_str(), state_of(exercise).c_str());
    std::puts(row.erase(row.find_last_not_of(' ') + 1).c_str());
  }
  show_ladders();
  const Exercise* next = unfinished();
  show(format("\n%zu of %zu exercises passed.", passed, catalogue_.exercises.size()) +
       (next ? " ./ladder start goes on with " + label_of(*next) + ".\n" : "\n"));
}

void Learner::show_ladders() const {
  const char* heading = "\nladders\n";
  for (const auto& [name, rungs] : catalogue_.ladders()) {
    std::string marks, next;
    for (const Exercise* rung : rungs) {
      const bool has_passed = workspace_.has_passed(*rung);
      marks += has_passed ? '#' : '.';
      if (!has_passed && next.empty()) next = "next: " + label_of(*rung);
    }
    std::printf("%s  %-16s %-8s %td of %zu   %s\n", std::exchange(heading, ""), name.c_str(),
                ('[' + marks + ']').c_str(), std::count(marks.begin(), marks.end(), '#'),
                rungs.size(), next.empty() ? "climbed" : next.c_str());
  }
}

Status Learner::check(std::string name, std::string file, const std::optional<std::string>& trace) {
  // A path in place of a name is the file to grade, and a file's name may tell its exercise.
  if (file.empty() && ends_with(name, ".cu") && (contains(name, "/") || is_taken(name))) {
    std::swap(name, file);
  }
  const Exercise* by_file = name.empty() && !file.empty() ? catalogue_.find(file) : nullptr;
  const Exercise& exercise = by_file ? *by_file : named_or_current(name);
  if (file.empty()) {
    file = short_path(workspace_.answer(exercise));
    if (!is_file(file)) {
      throw BadInput("there is no " + file + " yet; ./ladder start " + exercise.name + " makes it");
    }
  } else if (!is_file(file)) {
    throw BadInput("cannot read the file '" + file + "'");
  } else if (!ends_with(lower_case(file), ".cu")) {
    throw BadInput("'" + file + "' is not a .cu file");
  }
  if (trace) check_trace_path(*trace, file);

  say("grading " + file + " as " + exercise.name);
  machine_.prepare({&exercise});
  const Verdict verdict = grade(exercise, file);
  const Result result = verdict.result();
  if (trace) {
    show(write_trace(machine_, exercise, verdict, *trace));
  } else if (result == Result::fail && case_to_trace(verdict)) {
    show("To watch it run, warp by warp, add --trace run.html\n");
  }
  if (!is_same_place(file, workspace_.answer(exercise))) return status_of(result);
  if (result == Result::pass) {
    show("Next: ./ladder solution " + exercise.name + " to compare, or ./ladder start to go on.\n");
  } else if (result == Result::fail) {
    show("Stuck? ./ladder hint " + exercise.name + '\n');
  }
  return status_of(result);
}

Status Learner::watch(const std::string& name) {
  const Exercise* exercise = name.empty() ? unfinished() : &catalogue_.named(name);
  for (; exercise; exercise = next_after(exercise)) {
    if (!watch_until_passed(*exercise)) return Status::cannot_run;
    show("To compare: ./ladder solution " + exercise->name + '\n');
  }
  show(course_is_finished);
  return Status::verified;
}

bool Learner::watch_until_passed(const Exercise& exercise) {
  const fs::path file = workspace_.answer(exercise);
  show_rule(exercise.name);
  begin(exercise);
  std::string seen = workspace_.is_untouched(exercise) ? version_of(file) : "";
  machine_.prepare({&exercise});
  show("Each save is graded. Ctrl-C stops. Stuck? ./ladder hint in another terminal.\n");
  while (true) {
    seen = await_save(exercise, file, seen);
    show_rule("grading " + short_path(file));
    Result result = Result::fail;
    try {
      result = grade(exercise, short_path(file)).result();
    } catch (const UnreadableAnswer& error) {
      say(error.what());
    }
    // What passed may have been saved over meanwhile.
    if (result == Result::pass && workspace_.is_as_it_passed(exercise)) return true;
    if (result == Result::skipped && exercise.needs_gpu()) return false;
    if (result == Result::fail)
      show("Save to try again. Stuck? ./ladder hint in another terminal.\n");
  }
}

Verdict Learner::grade(const Exercise& exercise, const std::string& file) const {
  const Answer answer(file, file);
  machine_.prepare_headers({file});
  Verdict verdict = judge(machine_, exercise, answer, Extent::to_first_failure,
                          [](const Verdict& so_far) { show(report_of_last_stage(so_far)); });
  show(closing_remark(verdict));
  if (verdict.result() == Result::pass && is_same_place(file, workspace_.answer(exercise))) {
    workspace_.record_pass(exercise, answer.bytes(), verdict.medal());
  }
  return verdict;
}

const Exercise& Learner::named_or_current(const std::string& name) const {
  const std::string wanted = name.empty() ? workspace_.current() : name;
  if (wanted.empty()) {
    throw BadInput("no exercise is under way; name one, or begin with ./ladder start");
  }
  return catalogue_.named(wanted);
}

const Exercise* Learner::next_after(const Exercise* last) const {
  const std::vector<Exercise>& all = catalogue_.exercises;
  const size_t first = last ? last - all.data() + 1 : 0;
  for (size_t i = 0; i < all.size(); ++i) {
    const Exercise& exercise = all[(first + i) % all.size()];
    if (!workspace_.has_passed(exercise) && machine_.can_grade(exercise)) return &exercise;
  }
  return nullptr;
}

const Exercise* Learner::unfinished() const {
  const Exercise* current = catalogue_.find(workspace_.current());
  const bool goes_on = current && !workspace_.has_passed(*current) && machine_.can_grade(*current);
  return goes_on ? current : next_after(current);
}

void Learner::begin(const Exercise& exercise) const {
  workspace_.start(exercise);
  const std::string needs = joined(exercise.fact("Needs"), ", ");
  show(label_of(exercise) + ": " + exercise.title + " (" + exercise.sort() +
       (needs.empty() ? "" : "; needs " + needs) + ")\n\n" + readable(exercise, exercise.task) +
       '\n');
  if (contains(contents_if_any(exercise.folder / "solution.cu"), "__global__")) {
    show(
        "Do the work in kernels, and share it among threads: one thread alone fails, while one "
        "warp or one block is enough.\n\n");
  }
  for (const std::string& below : exercise.fact("After")) {
    show("The starter is the solution of " + below +
         ". You may go on from your own answer instead.\n");
  }
  if (!exercise.lesson.empty()) {
    const fs::path page = catalogue_.root / "docs/lessons" / (exercise.lesson + ".md");
    show("Read " + short_path(page) + " first.\n");
  }
  show((workspace_.is_untouched(exercise) ? "Edit " : "Your earlier answer is kept in ") +
       short_path(workspace_.answer(exercise)) + ".\n");
}

std::string Learner::state_of(const Exercise& exercise) const {
  const bool has_answer = is_file(workspace_.answer(exercise));
  if (!workspace_.has_passed(exercise)) {
    return has_answer ? "started" : exercise.needs_gpu() ? "needs a GPU" : "";
  }
  const std::string medal = workspace_.medal(exercise);
  return "passed" + (medal.empty() ? "" : ", " + medal) +
         (has_answer && !workspace_.is_as_it_passed(exercise) ? ", edited since" : "");
}

}  // namespace runner
