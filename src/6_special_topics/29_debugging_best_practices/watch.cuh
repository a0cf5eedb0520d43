// Runs one bug in a process of its own, and reports what became of it.
#pragma once

#include <string>
#include <vector>

#include "../../common/lesson.cuh"
#include "child_process.hpp"

struct Exhibit {
  std::string name;
  ladder::Verdict (*run)(const std::vector<int>& values, bool fixed);
  std::string sure_symptom;  // empty where the bug can go unnoticed
};

// What follows the first `opening`, up to `closing`. Empty if there is no such text.
inline std::string text_after(const std::string& text, const std::string& opening, char closing) {
  const size_t found = text.find(opening);
  if (found == std::string::npos) return "";
  const size_t start = found + opening.size();
  return text.substr(start, text.find(closing, start) - start);
}

// The kind of fault that the simulator named. It reports as FILE.cu:LINE: error: KIND: ...
inline std::string finding_in(const std::string& output) {
  const std::string report = text_after(output, ".cu:", '\n');
  return text_after(report, ": error: ", ':');
}

inline std::string symptom_in(const std::string& output) {
  const std::string error = text_after(output, "(cudaError", ')');
  return error.empty() ? text_after(output, "FAIL: ", '\n') : "cudaError" + error;
}

// A fault leaves a process unable to use the GPU, so each bug gets a process of its own.
inline void watch_bug(ladder::Lesson& lesson, const Exhibit& exhibit) {
  ladder::require(!lesson.options().has("--no-bugs"), "the bug, because of --no-bugs");
  const Child child = run_self("--bug " + exhibit.name);
  ladder::require(child.status != static_cast<int>(ladder::Status::cannot_run),
                  text_after(child.output, "cannot run here: ", '\n'));

  const std::string finding = finding_in(child.output), symptom = symptom_in(child.output);
  const ladder::Verdict surprise{false,
                                 ladder::format("status %d, after\n", child.status) + child.output};
  if (!finding.empty()) {
    lesson.check("the simulator names the bug: " + finding,
                 child.status == 1 ? ladder::Verdict{} : surprise);
  } else if (!symptom.empty()) {
    const bool foreseen = child.status == 1 && symptom.find(exhibit.sure_symptom) != symptom.npos;
    lesson.check("the bug shows: " + symptom, foreseen ? ladder::Verdict{} : surprise);
  } else {
    const bool foreseen = child.status == 0 && exhibit.sure_symptom.empty();
    lesson.check("the bug ran unnoticed this time", foreseen ? ladder::Verdict{} : surprise);
  }
}
