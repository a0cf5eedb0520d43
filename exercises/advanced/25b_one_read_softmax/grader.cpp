#include "attention_cases.hpp"

void grader::set_exam(Exam& exam) {
  using namespace attention;
  const auto padded_with_zeros = [](Row scores, int query) {
    scores.resize(query + 1);
    scores.resize(1024);
    Row weights = softmax(scores);
    weights.resize(query + 1);
    return weights;
  };
  add_small_cases(exam, [=](const Job& job, Expected& expected) {
    expected.mistake(job.result(padded_with_zeros),
                     "the registers past the query's own key hold 0, which counts in the total. "
                     "Fill them with -INFINITY.");
  });
  add_case(exam, 1, 128, limit_score_reads);
  add_gpu_cases(exam, 32, 1024);
}
