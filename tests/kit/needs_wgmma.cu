// A lesson that only asks for wgmma. mocked_gpu.sh checks what other GPUs are told.

#include "../../src/6_special_topics/28_async_copy_pipeline/wgmma.cuh"
#include "../../src/common/lesson.cuh"

int main(int argc, char** argv) {
  return ladder::run({__FILE__, {"nothing", {1}, {1}, {1}}}, argc, argv,
                     [](ladder::Lesson& lesson) { require_wgmma(lesson.gpu()); });
}
