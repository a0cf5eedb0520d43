#include "matmul_cases.hpp"

void grader::set_exam(Exam& exam) {
  // Whole tiles come first, so that the two bugs show one at a time.
  std::vector<ProductShape> shapes{{16, 16, 16}, {16, 16, 48}, {1, 1, 1},    {2, 3, 4},
                                   {1, 70, 3},   {70, 1, 3},   {33, 17, 65}, {67, 83, 37}};
  if (!on_simulator()) shapes.push_back({1025, 515, 257});

  for (const ProductShape& shape : shapes) {
    exam.add(shape.text(), [shape](Trial& trial) { try_shape(trial, shape); });
  }
  exam.require_one_of({"__shared__"}, "Repair the tiles, and keep them.");
}
