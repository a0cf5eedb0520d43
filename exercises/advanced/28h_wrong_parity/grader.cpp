#include "column_cases.hpp"

void grader::set_exam(Exam& exam) {
  add_columns(exam, "cp.async.bulk",
              "each row is waited for as soon as it is asked for, so no copy is in flight during "
              "the sums. Keep several stages, and work out the parity for each one's barrier.");
}
