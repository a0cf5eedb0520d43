// Lesson 28: Asynchronous copies and pipelines
//
// Tensor Cores multiply a tile in less time than it takes to fetch one.
// Can we keep them fed, and catch up with cuBLAS?
//
//   ampere  cp.async and a ring of stages: ampere_kernels.cuh, then ampere_tuned.cuh
//   hopper  the TMA, wgmma and warp specialisation: hopper_kernels.cuh, hopper_overlap.cuh, then
//           hopper_tuned.cuh
//
// Build: nvcc -O3 -gencode=arch=compute_90a,code=sm_90a -gencode=arch=compute_80,code=compute_80 -gencode=arch=compute_75,code=compute_75 28_async_copy_pipeline.cu -lcublas -o async_copy_pipeline
// Needs: sm_75

#include <string>

#include "../common/lesson.cuh"
#include "27_warp_matrix_tensor_cores/problem.cuh"
#include "28_async_copy_pipeline/ampere_kernels.cuh"
#include "28_async_copy_pipeline/ampere_tuned.cuh"
#include "28_async_copy_pipeline/hopper_kernels.cuh"
#include "28_async_copy_pipeline/hopper_overlap.cuh"
#include "28_async_copy_pipeline/hopper_tuned.cuh"

using Problem = ProductProblem<half, half>;

void compare_on_ampere(ladder::Lesson& lesson, Problem& problem) {
  const ladder::Gpu& gpu = lesson.gpu();
  const HalfProduct product = problem.product();
  auto climb = problem.experiment(lesson, "hgemm_mma", ", mma.sync with cp.async");
  climb.step("plain loads", [&] { launch_plain_loads(product); });
  climb.step("cp.async, 1 stage", [&] { launch_one_stage(gpu, product); });
  climb.step("2 stages", [&] { launch_two_stages(gpu, product); });
  climb.step("3 stages", [&] { launch_ring(gpu, product); });
  climb.step("2 in cuda::pipeline", [&] { launch_library_pipeline(gpu, product); });
  climb.step("3, fragments ahead", [&] { launch_fragments_ahead<128, 3>(gpu, product); });
  climb.step("4, 128 x 256 tiles", [&] { launch_fragments_ahead<256, 4>(gpu, product); });
  climb.step("3, 128 x 256 tiles", [&] { launch_fragments_ahead<256, 3>(gpu, product); });
}

void add_tuned_steps(ladder::Experiment& climb, const ladder::Gpu& gpu,
                     const HalfProduct& product) {
  climb.step("+ deferred stores", [&] { launch_tuned<Tuning<256, 4, 1>>(gpu, product); });
  climb.step("+ multicast", [&] { launch_tuned<Tuning<256, 4, 2>>(gpu, product); });
  // For a product too small to give every multiprocessor a wide tile.
  climb.step("narrow tiles", [&] { launch_tuned<Tuning<128, 6, 1>>(gpu, product); });
}

void compare_on_hopper(ladder::Lesson& lesson, Problem& problem) {
  const ladder::Gpu& gpu = lesson.gpu();
  const HalfProduct product = problem.product();
  auto climb = problem.experiment(lesson, "hgemm_hopper");
  climb.step("TMA and wgmma", [&] { launch_in_turns(gpu, product); });
  climb.step("+ producer and ring", [&] { launch_with_producer(gpu, product); });
  climb.step("+ wgmma in flight", [&] { launch_in_flight(gpu, product); });
  climb.step("+ persistent blocks", [&] { launch_persistent(gpu, product, /*band_tiles=*/1); });
  climb.step("+ tiles in bands", [&] { launch_persistent(gpu, product, /*band_tiles=*/16); });
  climb.step("+ TMA stores", [&] { launch_with_tma_stores(gpu, product); });
  add_tuned_steps(climb, gpu, product);
}

void compare_products(ladder::Lesson& lesson, const ladder::Shape& shape) {
  Problem problem(shape);
  if (lesson.runs("ampere")) compare_on_ampere(lesson, problem);
  if (lesson.runs("hopper")) compare_on_hopper(lesson, problem);
}

void compare_other_size(ladder::Lesson& lesson, const std::string& name,
                        const ladder::Shape& shape) {
  require_wgmma(lesson.gpu());
  ladder::require(Problem::bytes_needed(shape) < lesson.gpu().free_bytes(),
                  shape.text() + " does not fit in the GPU's memory");
  Problem problem(shape);
  auto experiment = problem.experiment(lesson, name);
  add_tuned_steps(experiment, lesson.gpu(), problem.product());
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Shape shape = lesson.size(Problem::bytes_needed, longest_product);
  lesson.gpu().require_sm(75, "mma.sync");
  if (!lesson.runs("ampere")) require_wgmma(lesson.gpu());

  compare_products(lesson, shape);
  lesson.check_shapes(compare_products, {{1, 1, 1}, {35, 79, 19}, {256, 128, 64}, {257, 519, 455}});
  // More tiles than blocks, so that a persistent block takes several, with k too short for a lap.
  if (!lesson.quick()) lesson.check_shapes(compare_products, {{2200, 2300, 130}});

  if (lesson.full() && lesson.runs("hopper")) {
    lesson.section("Other sizes", [&] {
      compare_other_size(lesson, "hgemm_hopper_small", {1024, 1024, 1024});
      compare_other_size(lesson, "hgemm_hopper_odd", {4097, 4097, 4097});
      compare_other_size(lesson, "hgemm_hopper_large", {8192, 8192, 8192});
    });
  }
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the product's MxNxK", /*quick=*/{256, 256, 512},
                            /*usual=*/{4096, 4096, 4096}, /*full=*/{4096, 4096, 4096},
                            /*longest_side=*/1 << 22};
  return ladder::run({__FILE__, sizes, {ladder::Option::parts({"ampere", "hopper"})}}, argc, argv,
                     run_lesson);
}
