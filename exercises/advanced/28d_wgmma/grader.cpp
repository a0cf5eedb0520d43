#include "half_product_limits.hpp"
#include "half_products.hpp"

namespace grader {

void set_exam(Exam& exam) {
  const auto first_warpgroup = [](Misreading::Chunk wanted) {
    return Misreading::Chunk{wanted.row / 128 * 128 + wanted.row % 64, wanted.index};
  };
  const std::vector<Misreading> misreadings{
      {Misreading::first_sliver, Misreading::first_sliver,
       "every wgmma takes the slice's first 16 of k. Add 2 to both descriptors each time."},
      {first_warpgroup, Misreading::rightly,
       "both warpgroups multiply the tile's first 64 rows of a. The second one's descriptor must "
       "start at row 64."}};
  add_half_products(exam, {demand_wgmma, misreadings});
}

}  // namespace grader
