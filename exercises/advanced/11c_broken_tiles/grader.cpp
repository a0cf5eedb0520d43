#include "matmul_cases.hpp"

namespace {

// In a tile, each value that is fetched is used many times.
bool works_from_tiles(const grader::Activity& did) {
  const cudasim::Executed all = did.executed();
  return all.shared.read >= 2 * all.global.read;
}

}  // namespace

void grader::set_exam(Exam& exam) {
  // Whole tiles come first, so that the two bugs show one at a time.
  std::vector<ProductShape> shapes{{16, 16, 16}, {16, 16, 48}, {1, 1, 1},    {2, 3, 4},
                                   {1, 70, 3},   {70, 1, 3},   {33, 17, 65}, {67, 83, 37}};
  if (!on_simulator()) shapes.push_back({1025, 515, 257});

  for (const ProductShape& shape : shapes) {
    exam.add(shape.text(), [shape](Trial& trial) {
      trial.rule("the sums do not come from shared memory. Repair the tiles, and keep them.",
                 works_from_tiles);
      try_shape(trial, shape);
    });
  }
}
