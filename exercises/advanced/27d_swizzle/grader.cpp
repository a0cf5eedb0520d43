#include "half_product_limits.hpp"
#include "half_products.hpp"

namespace grader {
namespace {

bool has_no_padding(const Activity& did) {
  return std::all_of(did.launches.begin(), did.launches.end(), [](const Activity::Launch& launch) {
    return 20 * launch.unwritten_shared_words <= launch.shared_words;
  });
}

void set_limits(Trial& trial) {
  demand_no_conflicts(trial);
  trial.rule(
      "over 5% of the shared memory is padding, which nothing writes. Keep the rows 128 bytes "
      "long, and reorder their chunks.",
      has_no_padding);
  demand_ldmatrix(trial);
}

}  // namespace

void set_exam(Exam& exam) {
  const std::vector<Misreading> misreadings{
      {Misreading::swizzled_once, Misreading::swizzled_once,
       "the tiles are swizzled when they are written or when they are read, but not both."},
      {Misreading::swizzled_once, Misreading::rightly,
       "a's tile is swizzled when it is written or when it is read, but not both."},
      {Misreading::rightly, Misreading::swizzled_once,
       "b's tile is swizzled when it is written or when it is read, but not both."}};
  add_half_products(exam, {set_limits, misreadings});
}

}  // namespace grader
