#include "column_cases.hpp"

void grader::set_exam(Exam& exam) {
  add_columns(exam, "cp.async",
              "every pass waits for all its copies, even the one that it has just started, so none "
              "is in flight during the sums. Wait only for the oldest group, and make the count of "
              "groups come out right to the end.");
}
