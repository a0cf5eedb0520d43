#include "runner/class/grade.hpp"

#include <atomic>
#include <future>
#include <mutex>
#include <tuple>

#include "runner/class/roster.hpp"
#include "runner/judge/judge.hpp"
#include "runner/judge/report.hpp"
#include "runner/terminal.hpp"

namespace runner {
namespace {

constexpr size_t most_candidates_graded = 4, most_files_named = 50;

bool is_starter(const Candidate& candidate) {
  return have_same_contents(candidate.file, candidate.exercise->starter);
}

// The student's differing files for an exercise, the likeliest first.
std::vector<Candidate> candidates_for(const Grade& grade) {
  std::vector<Candidate> found;
  for (const Candidate& candidate : grade.student->candidates) {
    if (candidate.exercise == grade.exercise) found.push_back(candidate);
  }
  const auto doubt = [](const Candidate& candidate) {
    return std::tuple(is_starter(candidate), !candidate.is_named_exactly, candidate.name.size());
  };
  std::stable_sort(found.begin(), found.end(),
                   [&](const Candidate& a, const Candidate& b) { return doubt(a) < doubt(b); });
  std::vector<Candidate> differing;
  for (const Candidate& candidate : found) {
    const auto is_twin = [&](const Candidate& other) {
      return have_same_contents(other.file, candidate.file);
    };
    if (std::none_of(differing.begin(), differing.end(), is_twin)) differing.push_back(candidate);
  }
  return differing;
}

Verdict judge_candidate(const Machine& machine, const Candidate& candidate) {
  try {
    const Answer answer(candidate.file, candidate.name);
    return judge(machine, *candidate.exercise, answer, Extent::every_case);
  } catch (const UnreadableAnswer& error) {
    Stage stage{machine.uses_simulator(*candidate.exercise) ? Place::simulator : Place::gpu};
    stage.refusal = {Refusal::Kind::unreadable, error.what()};
    return {candidate.name, "", {stage}};
  }
}

// Nobody can tell which of several files was meant, so the best counts.
void fill_in(const Machine& machine, Grade& grade) {
  grade.verdict.file = grade.exercise->name + ".cu";
  const std::vector<Candidate> candidates = candidates_for(grade);
  for (size_t i = 0; i < std::min(candidates.size(), most_candidates_graded); ++i) {
    if (i > 0 && (grade.verdict.result() == Result::pass || is_starter(candidates[i]))) break;
    const Verdict verdict = judge_candidate(machine, candidates[i]);
    if (i == 0 || verdict.score() > grade.verdict.score()) grade.verdict = verdict;
  }
  if (candidates.size() == 1 && is_starter(candidates[0])) {
    grade.notes.emplace_back("It is the starter, unchanged.");
  }
  Words others;
  for (const Candidate& candidate : candidates) {
    if (candidate.name != grade.verdict.file) others.push_back(candidate.name);
  }
  if (!others.empty())
    grade.notes.push_back("Also handed in, and different: " + joined(others, ", ") + '.');
}

// What was not graded is named where an answer is missing, or else in the student's first row.
void note_strays(std::vector<Grade>::iterator first, std::vector<Grade>::iterator end) {
  const Student& student = *first->student;
  Words strays = student.strays;
  if (strays.size() > most_files_named) {
    strays.resize(most_files_named);
    strays.push_back(format("And %zu more.", student.strays.size() - most_files_named));
  }
  bool is_noted = false;
  for (auto grade = first; grade != end; ++grade) {
    if (!student.remark.empty()) grade->notes.push_back(student.remark);
    if (grade->verdict.result() != Result::missing) continue;
    append(grade->notes, strays);
    if (!student.other_files.empty()) {
      grade->notes.push_back("Not a .cu file: " + joined(student.other_files, ", ") + '.');
    }
    is_noted = true;
  }
  if (!is_noted) append(first->notes, strays);
}

Exercises handed_in(const Catalogue& catalogue, const std::vector<Student>& students) {
  Exercises exercises;
  for (const Student& student : students) {
    for (const Candidate& candidate : student.candidates) exercises.push_back(candidate.exercise);
  }
  std::sort(exercises.begin(), exercises.end());  // as they lie in the catalogue
  exercises.erase(std::unique(exercises.begin(), exercises.end()), exercises.end());
  if (!exercises.empty()) return exercises;
  throw BadInput("no student has handed in an answer, such as " + catalogue.exercises.at(0).name +
                 ".cu");
}

void check_output_folder(const fs::path& folder) {
  ladder::make_folder_for(folder / "grades.csv");
  for (const char* name : {"grades.csv", "grades.xml"}) ladder::check_writable(folder / name);
}

}  // namespace

std::vector<Grade> grade_all(const Machine& machine, const std::vector<Student>& students,
                             const Exercises& exercises) {
  std::vector<Grade> grades;
  for (const Student& student : students) {
    for (const Exercise* exercise : exercises) grades.push_back({&student, exercise});
  }

  std::atomic<size_t> next = 0;
  size_t done = 0;
  std::mutex printing;
  const auto work = [&] {
    try {
      for (size_t i = 0; (i = next++) < grades.size();) {
        fill_in(machine, grades[i]);
        const std::lock_guard turn(printing);
        std::fprintf(stderr, "[%zu/%zu] %-8s %-24s %s\n", ++done, grades.size(),
                     name_of(grades[i].verdict.result()), grades[i].exercise->name.c_str(),
                     printable(grades[i].student->name).c_str());
      }
    } catch (...) {
      next = grades.size();  // the others stop too
      throw;
    }
  };
  const long jobs = std::strtol(environment("LADDER_JOBS").c_str(), nullptr, 10);
  std::vector<std::future<void>> workers(std::max(jobs, 1L));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();

  const auto row_count = static_cast<std::ptrdiff_t>(exercises.size());
  for (auto first = grades.begin(); first != grades.end(); first += row_count) {
    note_strays(first, first + row_count);
  }
  return grades;
}

void grade_class(Machine& machine, const GradingRequest& request) {
  const std::string& source = request.source;
  if (source.empty()) {
    throw BadInput("grade what? Give a folder or a zip file that holds the students' work");
  }
  if (!is_folder(source) && !is_file(source)) {
    throw BadInput("'" + source + "' is not a folder or a zip file");
  }
  Exercises exercises = machine.catalogue().named(request.exercises);
  std::vector<Enrolled> roster;
  if (!request.roster.empty()) {
    roster = parse_roster(ladder::read_text(request.roster, 16 << 20), request.roster);
  }

  Submissions submissions(machine.catalogue());
  std::vector<Student> students = submissions.find_class(source, request.output);
  if (students.empty()) {
    throw BadInput("'" + source + "' holds no folders, and no files from Canvas or Moodle. It " +
                   "needs a folder for each student, as in ada/vector_add.cu");
  }
  if (!roster.empty()) apply_roster(roster, students);
  Words files;
  for (const Student& student : students) {
    for (const std::string& stray : student.strays) say(stray);
    for (const Candidate& candidate : student.candidates) {
      if (is_file(candidate.file)) files.push_back(candidate.file);
    }
  }
  if (exercises.empty()) exercises = handed_in(machine.catalogue(), students);
  check_output_folder(request.output);

  say("this runs the students' code with your rights. It is no sandbox");
  machine.prepare(exercises);
  machine.prepare_headers(files);
  const std::vector<Grade> grades = grade_all(machine, students, exercises);
  write_gradebook(grades, request.output);
  const char* output = request.output.c_str();
  std::printf("Wrote %zu grades to %s/grades.csv and %s/grades.xml.\n", grades.size(), output,
              output);
}

}  // namespace runner
