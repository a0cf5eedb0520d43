#include "half_product_limits.hpp"
#include "half_products.hpp"

namespace grader {
namespace {

void set_limits(Trial& trial) {
  demand_tma_ring(trial);
  demand_no_conflicts(trial);
}

// Every box but the first then lies beyond the last column, and arrives as zeros.
void add_coordinates_swapped(Expected& product) {
  std::vector<double> c = product.values;
  for (size_t i = 0; i < c.size(); ++i) {
    if (i / product.cols >= 128 || i % product.cols >= 128) c[i] = 0;
  }
  product.mistake(c,
                  "the boxes of all blocks but the first lie outside the matrix. The copy's "
                  "coordinates are the column, and then the row.");
}

}  // namespace

void set_exam(Exam& exam) {
  const std::vector<Misreading> misreadings{{Misreading::swizzled_once, Misreading::swizzled_once,
                                             "the tiles are read swizzled, but not written so. "
                                             "Give the maps CU_TENSOR_MAP_SWIZZLE_128B."}};
  add_half_products(exam, {set_limits, misreadings, add_coordinates_swapped});
}

}  // namespace grader
