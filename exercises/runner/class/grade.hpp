// Grades a class.
#pragma once

#include "runner/class/gradebook.hpp"

namespace runner {

struct GradingRequest {
  std::string source;  // a folder or an archive
  Words exercises;     // if none, those that anybody has handed in
  std::string roster, output = ".";
};

void grade_class(Machine& machine, const GradingRequest& request);

// A grade for each student and exercise, in that order. It shows its progress on stderr.
std::vector<Grade> grade_all(const Machine& machine, const std::vector<Student>& students,
                             const Exercises& exercises);

}  // namespace runner
