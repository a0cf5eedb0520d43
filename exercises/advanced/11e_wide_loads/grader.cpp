#include "fp32_ladder.hpp"

void grader::set_exam(Exam& exam) {
  fp32::add_cases(exam, fp32::wide_loads);
  fp32::add_timed_case(exam, {4096, 4096, 4096});
}
