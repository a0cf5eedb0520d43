// Lesson 10: Constant memory, warps and reduction
//
// A sum turns millions of values into one, so its threads must keep handing results to each other.
// Can it still run as fast as memory delivers the values?
//
//   reduction  reduction.cuh      a sum in five steps, and what its order does to rounding
//   warps      warps.cuh          the other ways in which a warp's lanes exchange registers
//   cub        block_classes.cuh  a block's sum and scan, ready-made
//   constant   constant.cuh       one read from constant memory, shared by a warp
//
// Build: nvcc -O3 -arch=native 10_constant_reduction.cu -o constant_reduction

#include <algorithm>

#include "../common/lesson.cuh"
#include "10_constant_reduction/block_classes.cuh"
#include "10_constant_reduction/constant.cuh"
#include "10_constant_reduction/reduction.cuh"
#include "10_constant_reduction/warps.cuh"

void run_lesson(ladder::Lesson& lesson) {
  // A sum needs just over 4 bytes a value. The table needs 8, but stops growing.
  const ladder::Shape shape = lesson.size([](const ladder::Shape& size) {
    return std::max(4.1 * size.count(), 8.0 * std::min(size.count(), most_table_values));
  });

  if (lesson.runs("reduction")) run_reduction(lesson, shape);
  if (lesson.runs("warps"))
    lesson.section("Warp primitives", [&] { show_warp_primitives(lesson); });
  if (lesson.runs("cub")) run_block_classes(lesson, shape);
  if (lesson.runs("constant")) run_constant(lesson, shape);
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the number of values", /*quick=*/{1 << 14}, /*usual=*/{1 << 27},
                            /*full=*/{1 << 28}, /*longest_side=*/size_t{1} << 36};
  const ladder::Option parts = ladder::Option::parts({"reduction", "warps", "cub", "constant"});
  return ladder::run({__FILE__, sizes, {parts}}, argc, argv, run_lesson);
}
