#include "runner/class/gradebook.hpp"

#include "runner/class/csv.hpp"
#include "runner/judge/report.hpp"
#include "runner/terminal.hpp"

namespace runner {
namespace {

std::string reason_with_notes(const Grade& grade) {
  const std::string reason = reason_of(grade.verdict), notes = joined(grade.notes, " ");
  if (reason.empty() || notes.empty()) return reason + notes;
  return reason + (ends_with(reason, ".") ? " " : ". ") + notes;
}

Table table_of(const std::vector<Grade>& grades) {
  Table table = {{"student", "exercise", "result", "medal", "reason", "id", "score", "file"}};
  for (const Grade& grade : grades) {
    const Verdict& verdict = grade.verdict;
    const bool is_timed = !verdict.stages.empty() && verdict.stages.back().race;
    const std::optional<int> score = verdict.score();
    table.push_back({grade.student->name, grade.exercise->name, name_of(verdict.result()),
                     is_timed && verdict.medal().empty() ? "none" : verdict.medal(),
                     reason_with_notes(grade), grade.student->id,
                     score ? std::to_string(*score) : "",
                     verdict.result() == Result::missing ? "" : verdict.file});
  }
  return table;
}

std::string test_case(const Grade& grade) {
  const std::string message = xml_text(reason_with_notes(grade));
  const std::string report = xml_text(full_report(grade), /*in_attribute=*/false);
  const Result result = grade.verdict.result();
  return "    <testcase classname=\"" + xml_text(grade.student->name) + "\" name=\"" +
         grade.exercise->name + "\">" +
         (result == Result::pass ? "<system-out>" + report + "</system-out>"
          : result == Result::skipped
              ? "<skipped message=\"" + message + "\"/>"
              : "<failure message=\"" + message + "\">" + report + "</failure>") +
         "</testcase>\n";
}

// A suite for each student, and a case for each exercise.
std::string to_junit(const std::vector<Grade>& grades) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (auto grade = grades.begin(); grade != grades.end();) {
    const Student* student = grade->student;
    std::string cases;
    int tests = 0, passed = 0, skipped = 0;
    for (; grade != grades.end() && grade->student == student; ++grade, ++tests) {
      cases += test_case(*grade);
      passed += grade->verdict.result() == Result::pass;
      skipped += grade->verdict.result() == Result::skipped;
    }
    xml += format(
        "  <testsuite name=\"%s\" tests=\"%d\" failures=\"%d\" errors=\"0\" skipped=\"%d\">\n%s"
        "  </testsuite>\n",
        xml_text(student->name).c_str(), tests, tests - passed - skipped, skipped, cases.c_str());
  }
  return xml + "</testsuites>\n";
}

// A teacher may have worked on them since.
void keep_earlier_grades(const fs::path& folder) {
  const auto file = [&](int number, const char* kind) {
    return folder /
           (number == 0 ? format("grades.%s", kind) : format("grades.%d.%s", number, kind));
  };
  int number = 1;
  while (is_taken(file(number, "csv")) || is_taken(file(number, "xml"))) ++number;
  for (const char* kind : {"csv", "xml"}) {
    if (!is_file(file(0, kind))) continue;
    fs::copy_file(file(0, kind), file(number, kind));
    say(format("the earlier grades.%s is kept as %s", kind, file(number, kind).c_str()));
  }
}

}  // namespace

std::string full_report(const Grade& grade) {
  std::string report = report_of(grade.verdict);
  for (const std::string& note : grade.notes) report += note + '\n';
  return report;
}

std::string xml_text(std::string_view bytes, bool in_attribute) {
  std::string text;
  for (const char c : as_text(bytes)) {
    const bool is_plain = !contains("&<>\"\t\r", {&c, 1}) && (c != '\n' || !in_attribute);
    text += is_plain ? std::string(1, c) : format("&#%d;", c);
  }
  return text;
}

void write_gradebook(const std::vector<Grade>& grades, const fs::path& folder) {
  keep_earlier_grades(folder);
  ladder::write_file(folder / "grades.csv", to_csv(table_of(grades)));
  ladder::write_file(folder / "grades.xml", to_junit(grades));
}

}  // namespace runner
