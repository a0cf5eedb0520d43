#include "matmul_cases.hpp"

void grader::set_exam(Exam& exam) {
  std::vector<ProductShape> shapes{{1, 1, 1},    {2, 2, 2},    {2, 3, 4},    {5, 3, 2},
                                   {1, 70, 3},   {70, 1, 3},   {16, 16, 16}, {33, 17, 65},
                                   {35, 79, 19}, {2, 3, 1100}, {1100, 3, 2}, {3, 1100, 2},
                                   {131, 70, 37}};
  if (!on_simulator())
    shapes.insert(shapes.end(), {{256, 128, 64}, {9, 7, 16384}, {1025, 515, 257}});

  for (const ProductShape& shape : shapes) {
    exam.add(shape.text(), [shape](Trial& trial) { try_shape(trial, shape); });
  }
}
