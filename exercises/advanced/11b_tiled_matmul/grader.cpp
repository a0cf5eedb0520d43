#include "matmul_cases.hpp"

namespace grader {

void set_exam(Exam& exam) {
  for (const ProductShape shape : {ProductShape{1, 1, 1},
                                   {2, 2, 2},
                                   {2, 3, 4},
                                   {1, 140, 3},
                                   {140, 1, 3},
                                   {32, 32, 32},
                                   {33, 17, 65},
                                   {131, 135, 11}}) {
    exam.add(shape.text(), [shape](Trial& trial) { try_shape(trial, shape); });
  }
  constexpr ProductShape counted{128, 128, 64}, timed{2048, 2048, 2048};
  exam.add(counted.text(), [=](Trial& trial) {
    trial.limit(Cost::global_sectors, 25'000,
                "each value is fetched too often, or the fetches are strided. Let a block fetch "
                "slices of A and B once, along their rows, for a tile of at least 16 x 16.");
    try_shape(trial, counted);
  });
  exam.add_timed(timed.text(), [=](Trial& trial) { try_large(trial, timed); });
}

}  // namespace grader
