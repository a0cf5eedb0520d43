// Lesson 27: Tensor Cores
//
// With one instruction, a warp can multiply two small matrices.
// How much faster is a large product built from those, and what does it cost in accuracy?
//
// Build: nvcc -O3 -arch=native 27_warp_matrix_tensor_cores.cu -lcublas -o warp_matrix_tensor_cores
// Needs: sm_75
//
// The parts, each a header in this lesson's folder:
//   fragments  one 16 x 16 tile with WMMA, and its rounding error
//   wmma       a large product from fragments, in half and in int8
//   mma        the instructions beneath WMMA, mma.sync and ldmatrix, and a swizzled tile

#include <vector>

#include "../common/lesson.cuh"
#include "27_warp_matrix_tensor_cores/fragments.cuh"
#include "27_warp_matrix_tensor_cores/mma.cuh"
#include "27_warp_matrix_tensor_cores/wmma.cuh"

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Shape shape = lesson.size(ProductProblem<half, int>::bytes_needed, longest_product);
  lesson.gpu().require_sm(75, "this use of Tensor Cores");
  const std::vector<ladder::Shape> awkward{{1, 1, 1}, {35, 79, 19}, {129, 131, 135}};

  if (lesson.runs("fragments")) run_fragments(lesson);
  if (lesson.runs("wmma")) {
    compare_wmma(lesson, shape);
    lesson.check_shapes(compare_wmma, awkward);
    compare_int8(lesson, shape);
    lesson.check_shapes(compare_int8, awkward);
  }
  if (lesson.runs("mma")) {
    compare_mma(lesson, shape);
    lesson.check_shapes(compare_mma, awkward);
  }
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the product's MxNxK", /*quick=*/{128, 128, 192},
                            /*usual=*/{4096, 4096, 4096}, /*full=*/{4096, 4096, 4096},
                            /*longest_side=*/1 << 22};
  const ladder::Option parts = ladder::Option::parts({"fragments", "wmma", "mma"});
  return ladder::run({__FILE__, sizes, {parts}}, argc, argv, run_lesson);
}
