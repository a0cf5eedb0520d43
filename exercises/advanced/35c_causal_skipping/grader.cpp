#include "attention_cases.hpp"

void grader::set_exam(Exam& exam) {
  using namespace attention;
  add_small_cases(exam, add_mistakes_with_tiles);
  add_case(exam, 1, 128, limit_traffic);
  add_case(exam, 1, 256, limit_multiply_adds);
  add_gpu_cases(exam, 8, 4096);
}
