// The learner's commands. An empty `name` means the exercise that is under way.
#pragma once

#include <optional>

#include "runner/judge/judge.hpp"
#include "runner/workspace.hpp"

namespace runner {

class Learner {
 public:
  Learner(Machine& machine, const fs::path& work_folder)
      : machine_(machine), catalogue_(machine.catalogue()), workspace_(work_folder) {}

  void start(const std::string& name) const;
  void hint(const std::string& name) const;
  void solution(const std::string& name) const;
  void progress() const;
  Status check(std::string name, std::string file, const std::optional<std::string>& trace);
  Status watch(const std::string& name);

 private:
  const Exercise& named_or_current(const std::string& name) const;
  // The first that is yet to pass and that this machine can grade, going round from `last`.
  const Exercise* next_after(const Exercise* last) const;
  // The one last started if it is yet to pass, and otherwise the next.
  const Exercise* unfinished() const;

  void begin(const Exercise& exercise) const;
  void show_ladders() const;
  std::string state_of(const Exercise& exercise) const;
  // Shows the report, and records a pass if the file is the learner's own answer.
  Verdict grade(const Exercise& exercise, const std::string& file) const;
  // False if it cannot be graded here.
  bool watch_until_passed(const Exercise& exercise);

  Machine& machine_;
  const Catalogue& catalogue_;
  Workspace workspace_;
};

}  // namespace runner
