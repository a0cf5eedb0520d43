// Lesson 36: Any shape
//
// Lesson 28's product is level with cuBLAS at 4096^3, and far behind at 256 x 256 x 32768.
// Can one function keep up at every shape, from a single row to 8192^3?
//
//   waves     wave quantisation, smaller tiles and split-K: split_k.cuh. Then stream-K:
//   schedule.cuh
//             and stream_k.cuh
//   skinny    a product of a few rows: skinny.cuh
//   choosing  the same ideas on wgmma: hopper.cuh. Then the function that chooses: choose.cuh
//
// Build: nvcc -O3 -gencode=arch=compute_90a,code=sm_90a -gencode=arch=compute_80,code=compute_80 36_any_shape.cu -lcublas -lcublasLt -o any_shape
// Needs: sm_80

#include <string>
#include <vector>

#include "../6_special_topics/27_warp_matrix_tensor_cores/problem.cuh"
#include "../common/lesson.cuh"
#include "../common/sweep.cuh"
#include "36_any_shape/choose.cuh"
#include "36_any_shape/cublas_lt.cuh"
#include "36_any_shape/skinny.cuh"
#include "36_any_shape/split_k.cuh"
#include "36_any_shape/stream_k.cuh"

using ladder::Lesson;
using ladder::Shape;
using Problem = ProductProblem<half, half>;

ladder::Experiment against_cublas_lt(Lesson& lesson, Problem& problem, const std::string& name) {
  auto experiment = problem.empty_experiment(lesson, name);
  experiment.before_each_run = ladder::let_host_get_ahead;
  CublasLtProduct library(problem.product());
  experiment.baseline("cublasLtMatmul", [&] { library.multiply(); });
  return experiment;
}

// ---- The steps, all on mma.sync -----------------------------------------------------------------

void compare_steps(Lesson& lesson, const std::string& name, const Shape& shape, bool with_skinny) {
  const ladder::Gpu& gpu = lesson.gpu();
  Problem problem(shape);
  const HalfProduct product = problem.product();
  auto climb = against_cublas_lt(lesson, problem, name);
  climb.step("128 x 128 tiles", [&] { launch_tiles<128>(gpu, product); });
  climb.step("64 x 64 tiles", [&] { launch_tiles<64>(gpu, product); });

  const int splits = splits_for(gpu, product);
  ladder::DeviceBuffer<float> split_sums(size_t(splits) * product.c.rows * product.c.pitch);
  climb.step("split-K", [&] { launch_split_k(gpu, product, splits, split_sums.data()); });

  const int wave = mma_kernel<128>(gpu).wave;
  const TileOrder order(product.c, 128, 128, /*band_tiles=*/1);
  const auto schedule = Schedule::stream_k(order, tiles_in(product.a.cols, 64), wave, wave);
  ladder::DeviceBuffer<float4> pieces(schedule.workspace_quads());
  climb.step("stream-K", [&] { launch_stream_k<128>(gpu, product, schedule, pieces.data()); });

  if (with_skinny) climb.step("skinny", [&] { launch_skinny<2>(product, /*warps=*/8); });
}

void run_waves(Lesson& lesson, const Shape& shape) {
  const auto compare = [](Lesson& lesson, const Shape& shape) {
    compare_steps(lesson, "hgemm_steps", shape, /*with_skinny=*/false);
  };
  if (lesson.quick() || lesson.options().size()) {
    compare(lesson, shape);
  } else {
    // Exactly one wave of tiles, if the GPU's wave divides by 4, and then a single row more.
    const size_t rows = 128 * (mma_kernel<128>(lesson.gpu()).wave / 4);
    compare_steps(lesson, "hgemm_full_wave", {std::max<size_t>(rows, 1), 512, 4096}, false);
    compare_steps(lesson, "hgemm_one_row_more", {rows + 1, 512, 4096}, false);
    compare_steps(lesson, "hgemm_few_tiles", {768, 768, 1024}, false);
    compare_steps(lesson, "hgemm_long_k", {256, 256, 32768}, false);
  }
  lesson.check_shapes(compare, {{1, 1, 1}, {35, 79, 19}, {129, 131, 135}});
}

void run_skinny(Lesson& lesson) {
  const auto compare = [](Lesson& lesson, const Shape& shape) {
    compare_steps(lesson, "hgemm_skinny", shape, /*with_skinny=*/true);
  };
  const Shape usual = lesson.quick() ? Shape{16, 72, 1100} : Shape{16, 4096, 4096};
  compare(lesson, lesson.options().size().value_or(usual));
  lesson.check_shapes(compare, {{1, 1, 1}, {17, 9, 33}});
}

// ---- The function that chooses ------------------------------------------------------------------

void compare_chosen(Lesson& lesson, const std::string& name,
                    const std::vector<TiledKernel>& kernels, const Shape& shape) {
  Problem problem(shape);
  const Plan plan = choose(lesson.gpu(), kernels, problem.product());
  against_cublas_lt(lesson, problem, name).step("chosen", plan.multiply);
  lesson.print("  the plan: " + plan.name);
}

// The stopwatch may pick any plan, so all must be right. No block waits for another, which lets a
// made-up wave of 3 give even a small product whole waves, and runs that cross between tiles.
void check_every_plan(Lesson& lesson, const Shape& shape) {
  std::vector<TiledKernel> kernels = best_kernels(lesson.gpu());
  for (TiledKernel& kernel : kernels) kernel.wave = 3;
  Problem problem(shape);
  auto experiment = problem.empty_experiment(lesson, "hgemm_plans");
  for (const Plan& plan : plans_for(lesson.gpu(), kernels, problem.product())) {
    experiment.step(plan.name, plan.multiply);
  }
}

void run_choosing(Lesson& lesson, const Shape& shape) {
  const std::vector<TiledKernel> kernels = best_kernels(lesson.gpu());
  lesson.check_shapes(check_every_plan, {{1, 1, 1}, {19, 330, 270}, {265, 391, 200}});
  if (!lesson.full() || lesson.options().size()) {
    compare_chosen(lesson, "hgemm_shapes", kernels, shape);
    return;
  }

  const auto sweep = [&](const char* name, const auto& with, const std::vector<Shape>& shapes) {
    ladder::sweep(lesson, shapes, Problem::bytes_needed,
                  [&](const Shape& each) { compare_chosen(lesson, name, with, each); });
  };
  sweep("hgemm_shapes", kernels,
        {{1024, 1024, 1024},
         {3000, 3000, 3000},
         {5120, 5120, 5120},
         {8192, 8192, 8192},
         {1, 14336, 4096},
         {16, 4096, 4096},
         {128, 14336, 4096},
         {256, 256, 32768},
         {16384, 768, 3072},
         {4096, 4096, 256}});
  sweep(
      "hgemm_random", kernels,
      ladder::random_shapes({1, 64, 64}, {16384, 16384, 32768}, /*seed=*/36, [](const Shape& each) {
        const size_t m = each.sides[0], n = each.sides[1], k = each.sides[2];
        return each.count() >= size_t{1} << 24 && m * n + (m + n) * k <= size_t{1} << 26;
      }));
}

void run_lesson(Lesson& lesson) {
  // Two splits of floats take as much again as the reference does.
  const auto bytes_needed = [](const Shape& shape) { return 2 * Problem::bytes_needed(shape); };
  const Shape shape = lesson.size(bytes_needed, longest_product);
  lesson.gpu().require_sm(80, "cp.async");
  if (lesson.runs("waves")) run_waves(lesson, shape);
  if (lesson.runs("skinny")) run_skinny(lesson);
  if (lesson.runs("choosing")) run_choosing(lesson, shape);
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the product's MxNxK", /*quick=*/{136, 264, 328},
                            /*usual=*/{3000, 3000, 3000}, /*full=*/{3000, 3000, 3000},
                            /*longest_side=*/1 << 19};
  return ladder::run({__FILE__, sizes, {ladder::Option::parts({"waves", "skinny", "choosing"})}},
                     argc, argv, run_lesson);
}
