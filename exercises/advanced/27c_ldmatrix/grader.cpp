#include "half_product_limits.hpp"
#include "half_products.hpp"

namespace grader {

void set_exam(Exam& exam) {
  const std::vector<Misreading> misreadings{
      {Misreading::squares_swapped, Misreading::rightly,
       "the lanes point to a as they should to b. Lanes 8 to 15 must point to a's rows 8 to 15, in "
       "the first chunk."},
      {Misreading::rightly, Misreading::squares_swapped,
       "the lanes point to b as they do to a. Lanes 8 to 15 must point to b's rows 0 to 7, in the "
       "second chunk."}};
  add_half_products(exam, {demand_ldmatrix, misreadings});
}

}  // namespace grader
