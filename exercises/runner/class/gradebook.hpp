// A class's grades, as CSV and as JUnit XML.
#pragma once

#include "runner/class/submissions.hpp"
#include "runner/judge/verdict.hpp"

namespace runner {

struct Grade {
  const Student* student;
  const Exercise* exercise;
  Verdict verdict = {};
  Words notes = {};  // on what else was handed in
};

// The verdict's report, and then the notes.
std::string full_report(const Grade& grade);

std::string xml_text(std::string_view bytes, bool in_attribute = true);

// Writes grades.csv and grades.xml. Earlier ones are kept, as grades.1.csv and so on. A student's
// grades must lie together.
void write_gradebook(const std::vector<Grade>& grades, const fs::path& folder);

}  // namespace runner
