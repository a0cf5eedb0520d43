#include "half_product_limits.hpp"
#include "half_products.hpp"

namespace grader {
namespace {

void set_limits(Trial& trial) {
  demand_tma_ring(trial);
  demand_no_conflicts(trial);
}

}  // namespace

void set_exam(Exam& exam) {
  const std::vector<Misreading> misreadings{{Misreading::swizzled_once, Misreading::swizzled_once,
                                             "the tiles are read swizzled, but not written so. "
                                             "Give the maps CU_TENSOR_MAP_SWIZZLE_128B."}};
  add_half_products(exam, {set_limits, misreadings});
}

}  // namespace grader
