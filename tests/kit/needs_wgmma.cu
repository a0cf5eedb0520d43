// A lesson that only asks for wgmma. mocked_gpu.sh checks what other GPUs are told.

#include "../../src/common/hopper.cuh"
#include "../../src/common/lesson.cuh"

int main(int argc, char** argv) {
  return ladder::run({__FILE__, {"nothing", {1}, {1}, {1}}}, argc, argv,
                     [](ladder::Lesson& lesson) { ladder::hopper::require_wgmma(lesson.gpu()); });
}
