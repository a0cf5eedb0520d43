#include "half_product_limits.hpp"
#include "half_products.hpp"

namespace grader {

void set_exam(Exam& exam) {
  const std::vector<Misreading> misreadings{
      {Misreading::squares_swapped, Misreading::rightly,
       "a[1] and a[2] are swapped. a[1] lies 8 rows below a[0], and a[2] one chunk further along "
       "k."},
      {Misreading::rightly, Misreading::squares_swapped,
       "the two registers of b's fragment lie 8 rows apart. They must hold the same 8 rows, one "
       "chunk apart."},
      {Misreading::first_sliver, Misreading::first_sliver,
       "every mma.sync takes the slice's first 16 of k. Move on by two chunks each time."}};
  add_half_products(exam, {demand_mma, misreadings});
}

}  // namespace grader
