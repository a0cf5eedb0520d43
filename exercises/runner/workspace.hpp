// The learner's answers and progress. docs/exercises.md lists the files, which outlive any version.
#pragma once

#include "runner/catalogue.hpp"

namespace runner {

class Workspace {
 public:
  explicit Workspace(const fs::path& folder) : folder_(folder), progress_(folder / ".progress") {}

  fs::path answer(const Exercise& exercise) const { return folder_ / (exercise.name + ".cu"); }
  bool is_untouched(const Exercise& exercise) const {
    return have_same_contents(answer(exercise), exercise.starter);
  }

  // The name of the exercise last started, or empty.
  std::string current() const { return trimmed(contents_if_any(progress_ / "current")); }
  // Copies the starter, unless there is an answer.
  void start(const Exercise& exercise) const;

  bool has_passed(const Exercise& exercise) const { return is_file(record(exercise, "passed")); }
  bool is_as_it_passed(const Exercise& exercise) const {
    return have_same_contents(answer(exercise), record(exercise, "passed"));
  }
  std::string medal(const Exercise& exercise) const {
    return trimmed(contents_if_any(record(exercise, "medal")));
  }
  void record_pass(const Exercise& exercise, const std::string& answer,
                   const std::string& medal) const;

  // Returns how many may now be shown.
  size_t reveal_hint(const Exercise& exercise) const;

 private:
  fs::path record(const Exercise& exercise, const std::string& kind) const {
    return progress_ / (exercise.name + '.' + kind);
  }
  void write(const fs::path& file, const std::string& contents) const;

  fs::path folder_, progress_;
};

}  // namespace runner
