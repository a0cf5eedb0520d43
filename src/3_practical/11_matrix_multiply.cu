// Lesson 11: Matrix multiplication
//
// C = A * B does 2 * K flops for each element it writes, so arithmetic should be the limit, yet the
// obvious kernel spends its time waiting for memory. How close can we get to cuBLAS?
//
//   tiles   tiles.cuh               steps 1-4: use each fetched value many times
//   loads   loads.cuh               steps 5-6: fetch four at once, and ahead of time
//   tuning  tuning.cuh, ring.cuh    steps 7-8: more sums a thread, and asynchronous copies
//   shapes  shapes.cuh, chosen.cuh  too few tiles, the last wave, and a long K
//
// Build: nvcc -O3 -arch=native 11_matrix_multiply.cu -lcublas -o matrix_multiply

#include <algorithm>
#include <cstddef>
#include <vector>

#include "../common/lesson.cuh"
#include "../common/sweep.cuh"
#include "11_matrix_multiply/chosen.cuh"
#include "11_matrix_multiply/loads.cuh"
#include "11_matrix_multiply/product.cuh"
#include "11_matrix_multiply/shapes.cuh"
#include "11_matrix_multiply/tiles.cuh"
#include "11_matrix_multiply/tuning.cuh"

using ladder::Experiment;
using ladder::Lesson;
using ladder::Shape;

// The first three parts are one climb, so their steps share a table.
void run_climb(Lesson& lesson, const Shape& shape) {
  compare_products(lesson, "sgemm", shape, [&](Experiment& product, Matrix a, Matrix b, Matrix c) {
    if (lesson.runs("tiles")) tile_steps(product, a, b, c);
    if (lesson.runs("loads")) load_steps(product, a, b, c);
    if (lesson.runs("tuning")) tuning_steps(lesson.gpu(), product, a, b, c);
  });
}

// One more on each side leaves a sliver of a tile at every edge, and rows that are not aligned.
void run_odd(Lesson& lesson, const Shape& shape) {
  const Shape odd{shape.sides[0] + 1, shape.sides[1] + 1, shape.sides[2] + 1};
  compare_products(lesson, "sgemm_odd", odd,
                   [&](Experiment& product, Matrix a, Matrix b, Matrix c) {
                     if (lesson.runs("loads")) load_steps(product, a, b, c);
                     if (lesson.runs("tuning")) tuning_steps(lesson.gpu(), product, a, b, c);
                     if (lesson.runs("shapes")) chosen_step(lesson, product, a, b, c);
                   });
}

// From a product that is little more than a launch to one of 2^34 terms, with no matrix too large.
bool suits_sweep(const Shape& shape) {
  const size_t m = shape.sides[0], n = shape.sides[1], k = shape.sides[2];
  return shape.count() >= 1 << 20 && shape.count() <= size_t{1} << 34 &&
         std::max({m * k, k * n, m * n}) <= 1 << 24;
}

void run_shapes(Lesson& lesson, const Shape& shape) {
  const auto run = [&](const char* name, const std::vector<Shape>& shapes, const Steps& steps) {
    ladder::sweep(lesson, shapes, product_bytes,
                  [&](const Shape& each) { compare_products(lesson, name, each, steps); });
  };
  const Steps chosen = [&](Experiment& product, Matrix a, Matrix b, Matrix c) {
    chosen_step(lesson, product, a, b, c);
  };
  const Steps all = [&](Experiment& product, Matrix a, Matrix b, Matrix c) {
    few_tiles_steps(lesson.gpu(), product, a, b, c);
    chosen_step(lesson, product, a, b, c);
  };
  run("sgemm_few_tiles", {lesson.quick() ? Shape{70, 68, 20} : Shape{768, 768, 768}}, all);
  run("sgemm_long_k", {lesson.quick() ? Shape{9, 13, 70} : Shape{256, 256, 16384}}, all);

  if (lesson.full() && !lesson.options().size()) {
    run("sgemm_shapes",
        {{512, 512, 512},
         {1024, 1024, 1024},
         {1025, 1025, 1025},
         {2049, 2049, 2049},
         {128, 4096, 4096},
         {256, 256, 16384}},
        chosen);
    run("sgemm_random",
        ladder::random_shapes({1, 1, 1}, {16384, 16384, 16384}, /*seed=*/11, suits_sweep), chosen);
  } else {
    compare_products(lesson, "sgemm_shapes", shape, chosen);
  }
  if (lesson.options().has("--candidates")) {
    run("sgemm_candidates", {shape}, [&](Experiment& product, Matrix a, Matrix b, Matrix c) {
      candidate_steps(lesson.gpu(), product, a, b, c);
    });
  }
}

void run_lesson(Lesson& lesson) {
  const ladder::LongestLaunch naive{/*h100_ms=*/276};
  const Shape shape = lesson.size(product_bytes, naive);

  if (lesson.runs("tiles") || lesson.runs("loads") || lesson.runs("tuning")) {
    run_climb(lesson, shape);
    lesson.check_shapes(run_climb, {{1, 1, 1}, {35, 79, 19}, {132, 20, 68}, {5, 260, 12}});
  }
  if (lesson.runs("tuning") && lesson.timed()) show_occupancy(lesson);
  if (lesson.runs("loads") || lesson.runs("tuning") || lesson.runs("shapes"))
    run_odd(lesson, shape);
  if (lesson.runs("shapes")) run_shapes(lesson, shape);
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"MxNxK, for A of M x K and B of K x N", /*quick=*/{128, 128, 48},
                            /*usual=*/{4096, 4096, 4096}, /*full=*/{4096, 4096, 4096},
                            /*longest_side=*/1 << 30};
  const std::vector<ladder::Option> options{
      ladder::Option::parts({"tiles", "loads", "tuning", "shapes"})
          .uses("shapes", {"--candidates"}),
      {"--candidates", ladder::Option::flag,
       "also run every kernel that the last step chooses from"}};
  return ladder::run({__FILE__, sizes, options}, argc, argv, run_lesson);
}
