#include "half_product_limits.hpp"
#include "half_products.hpp"

namespace grader {
namespace {

void set_limits(Trial& trial) {
  trial.limit(tally::global_reads_not_by("cp.async"), 10,
              "Copy both tiles with cp.async, which passes through no register.");
  demand_overlap(trial);
  demand_no_conflicts(trial);
  demand_ldmatrix(trial);
}

}  // namespace

void set_exam(Exam& exam) {
  const std::vector<Misreading> misreadings{
      {Misreading::swizzled_once, Misreading::swizzled_once,
       "the copies have lost the swizzle. Each must go to its chunk's swizzled place."}};
  add_half_products(exam, {set_limits, misreadings});
}

}  // namespace grader
