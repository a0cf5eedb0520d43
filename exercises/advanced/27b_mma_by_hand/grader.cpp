#include "half_product_limits.hpp"
#include "half_products.hpp"

namespace grader {
namespace {

void add_sums_swapped(Expected& product) {
  std::vector<double> c = product.values;
  const size_t n = product.cols;
  for (size_t i = 1; i < c.size(); i += 2) {
    if (i / n % 16 < 8) std::swap(c[i], c[i + 8 * n - 1]);
  }
  product.mistake(c,
                  "sums[1] and sums[2] are swapped. sums[1] lies to the right of sums[0], and "
                  "sums[2] lies 8 rows below it.");
}

}  // namespace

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
  add_half_products(exam, {demand_mma, misreadings, add_sums_swapped});
}

}  // namespace grader
