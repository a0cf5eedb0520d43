#include "runner/class/gradescope.hpp"

#include <nlohmann/json.hpp>

#include "runner/class/csv.hpp"
#include "runner/class/grade.hpp"

namespace runner {
namespace {

// Adds a file, or all in a folder, under the given name.
void add_to_package(const fs::path& source, const fs::path& name, std::vector<ZipEntry>& entries) {
  const std::string last = source.filename();
  if (last[0] == '.' || is_among(last, {"solution.cu", "__pycache__", "ladder-output"})) return;
  if (!is_folder(source)) return entries.push_back({name, source});
  for (const fs::path& inner : fs::directory_iterator(source)) {
    add_to_package(inner, name / inner.filename(), entries);
  }
}

}  // namespace

void write_gradescope_package(const Catalogue& catalogue, Exercises exercises,
                              const fs::path& zip) {
  if (!ends_with(lower_case(zip), ".zip")) {
    throw BadInput("--gradescope needs a name that ends in .zip, not '" + zip.string() + "'");
  }
  if (exercises.empty()) {
    for (const Exercise& exercise : catalogue.exercises) {
      if (exercise.recipe.obstacle.empty()) exercises.push_back(&exercise);
    }
  }
  std::vector<ZipEntry> entries;
  add_to_package(catalogue.root / "exercises/runner/class/gradescope", "", entries);
  for (const char* part :
       {"CMakeLists.txt", "LICENSE", "cmake", "exercises/CMakeLists.txt", "exercises/grader",
        "exercises/runner", "simulator", "src/common", "tools"}) {
    add_to_package(catalogue.root / part, fs::path("course") / part, entries);
  }
  for (const Exercise* exercise : exercises) {
    if (!exercise->recipe.obstacle.empty()) {
      throw BadInput("Gradescope cannot grade " + exercise->name + ": " +
                     exercise->recipe.obstacle);
    }
    const fs::path place = "course/exercises/set" / exercise->folder.filename();
    add_to_package(exercise->folder, place, entries);
    if (exercise->starter.parent_path() != exercise->folder) {
      entries.push_back({place / "starter.cu", exercise->starter});
    }
  }
  write_zip(zip, entries);
  std::printf("Wrote %s. Upload it as the autograder, and give the assignment %zu points.\n",
              zip.c_str(), 100 * exercises.size());
}

void autograde(const Catalogue& catalogue, const fs::path& submission, const fs::path& results) {
  Machine machine(catalogue, {/*cpu_only=*/true});
  machine.assume_prepared();
  Exercises exercises;
  for (const Exercise& exercise : catalogue.exercises) exercises.push_back(&exercise);
  Submissions submissions(catalogue);
  const std::vector<Student> students = {submissions.find_one(submission)};

  nlohmann::json tests = nlohmann::json::array();
  for (const Grade& grade : grade_all(machine, students, exercises)) {
    tests.push_back({{"name", grade.exercise->name + ": " + grade.exercise->title},
                     {"score", grade.verdict.score().value_or(0)},
                     {"max_score", 100},
                     {"status", grade.verdict.result() == Result::pass ? "passed" : "failed"},
                     {"output", as_text(full_report(grade))},
                     {"output_format", "text"}});
  }
  ladder::make_folder_for(results);
  ladder::write_file(results, nlohmann::json{{"tests", tests}}.dump(2) + '\n');
}

}  // namespace runner
