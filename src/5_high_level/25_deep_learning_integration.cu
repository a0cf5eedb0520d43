// Lesson 25: Deep learning integration
//
// Between its matrix products, a network runs small layers that mostly move memory.
// Can softmax and layer norm cost no more than a copy, and then be called from PyTorch?
//
//   fusion    16-bit formats, and three layers in one kernel       fusion.cuh
//   softmax   softmax and layer norm, with a block for each row    block_a_row.cuh
//   shapes    narrow rows, rows of odd width, and long rows        shapes.cuh
//   chooser   one function for every shape                         any_shape.cuh
//   pytorch   the backward pass, and the operator's launches       gradient.cuh
//
// Build: nvcc -O3 -arch=native 25_deep_learning_integration.cu -o deep_learning_integration
// Needs: sm_75

#include <cstddef>

#include "../common/lesson.cuh"
#include "25_deep_learning_integration/any_shape.cuh"
#include "25_deep_learning_integration/block_a_row.cuh"
#include "25_deep_learning_integration/fusion.cuh"
#include "25_deep_learning_integration/gradient.cuh"
#include "25_deep_learning_integration/shapes.cuh"

void run_lesson(ladder::Lesson& lesson) {
  constexpr size_t widest_row = 1 << 20;  // beyond it, a thread's float sum loses too many digits
  if (const auto& chosen = lesson.options().size(); chosen && chosen->sides[1] > widest_row) {
    throw ladder::BadInput("--size " + chosen->text() + " is too wide: the limit is 2^20 columns");
  }
  const ladder::Shape shape = lesson.size(/*bytes_per_element=*/3 * sizeof(__half));

  if (lesson.runs("fusion")) run_fusion(lesson, shape);
  if (lesson.runs("softmax")) run_softmax(lesson, shape);
  if (lesson.runs("shapes")) run_shapes(lesson, shape);
  if (lesson.runs("chooser")) run_chooser(lesson, shape);
  if (lesson.runs("pytorch")) run_pytorch(lesson);
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the activations' ROWSxCOLUMNS", /*quick=*/{16, 1024},
                            /*usual=*/{5120, 4096}, /*full=*/{32768, 4096}};
  const auto parts = ladder::Option::parts({"fusion", "softmax", "shapes", "chooser", "pytorch"});
  return ladder::run({__FILE__, sizes, {parts}}, argc, argv, run_lesson);
}
