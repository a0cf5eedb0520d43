// Lesson 28: Asynchronous copies and pipelines
//
// Tensor Cores multiply a tile in less time than it takes to fetch one.
// Can we keep them fed, and catch up with cuBLAS?
//
// Build: nvcc -O3 -gencode=arch=compute_90a,code=sm_90a -gencode=arch=compute_80,code=compute_80 -gencode=arch=compute_75,code=compute_75 28_async_copy_pipeline.cu -lcublas -o async_copy_pipeline
// Needs: sm_75

#include <string>

#include "../common/lesson.cuh"
#include "../common/tensor_product.cuh"
#include "28_async_copy_pipeline/hopper_kernels.cuh"
#include "28_async_copy_pipeline/pipeline_kernels.cuh"

using Problem = ladder::ProductProblem<half, half>;

// ---- From sm_80: every thread copies, and every warp multiplies ---------------------------------

void compare_pipelines(ladder::Lesson& lesson, Problem& problem) {
  auto experiment = problem.experiment(lesson, "hgemm_mma", ", mma.sync with cp.async");
  const auto step = [&](const char* name, auto* prepare) {
    ladder::prepared_step(experiment, name, prepare, lesson.gpu(), problem.product());
  };
  step("plain loads", prepare_pipelined<Pipeline<Feed::plain_loads, 1>>);
  step("cp.async, 1 stage", prepare_pipelined<Pipeline<Feed::one_stage, 1>>);
  step("2 stages", prepare_pipelined<Pipeline<Feed::ring, 2>>);
  step("3 stages", prepare_pipelined<Pipeline<Feed::ring, 3>>);
  step("2 in cuda::pipeline", prepare_pipelined<Pipeline<Feed::library_pipeline, 2>>);
  step("3, fragments ahead", prepare_pipelined<Pipeline<Feed::ring_and_fragments, 3>>);
  step("4, 128 x 256 tiles", prepare_pipelined<Pipeline<Feed::ring_and_fragments, 4, 128, 256>>);
}

// ---- On Hopper: each step inherits the one before, and changes one thing ------------------------

// A producer fills a ring of four stages while two consumers empty it.
struct Roles {
  static constexpr int tile_n = 256, stages = 4;
  static constexpr bool keep_in_flight = false;
  static constexpr bool persistent = false;
  static constexpr int band_rows = hopper_tile_m;
  static constexpr Epilogue epilogue = Epilogue::direct;
  static constexpr int boxes = 2;  // a warp's buffers for the epilogue: all that four stages leave
  static constexpr int cluster = 1;
};

// A consumer starts each slice's wgmmas before it waits for those of the slice before.
struct InFlight : Roles {
  static constexpr bool keep_in_flight = true;
};

// A block stays for many tiles, so the ring is already full when it starts the next.
struct Persistent : InFlight {
  static constexpr bool persistent = true;
};

// The tiles in progress form a square, so more of their operands are found in the L2 cache.
struct Banded : Persistent {
  static constexpr int band_rows = 2048;
};

// The TMA writes c in whole 128-byte lines, where the lanes wrote scraps of 16 bytes.
struct Staged : Banded {
  static constexpr Epilogue epilogue = Epilogue::staged;
};

// A finished tile waits in registers, and leaves during the first slices of the next.
struct Deferred : Staged {
  static constexpr Epilogue epilogue = Epilogue::deferred;
};

// Two blocks share each tile of b, which takes a third off the traffic from the L2 cache.
struct Clustered : Deferred {
  static constexpr int cluster = 2;
};

// For a product too small to give every multiprocessor a wide tile.
struct Narrow : Staged {
  static constexpr int tile_n = 128, stages = 6;
};

enum class Steps { all, fastest };

void compare_on_hopper(ladder::Lesson& lesson, Problem& problem, const std::string& name,
                       Steps steps) {
  auto experiment = problem.experiment(lesson, name);
  const auto step = [&](const char* step_name, auto* prepare) {
    ladder::prepared_step(experiment, step_name, prepare, lesson.gpu(), problem.product());
  };
  if (steps == Steps::all) {
    step("TMA and wgmma", prepare_in_turns<256>);
    step("+ producer and ring", prepare_with_roles<Roles>);
    step("+ wgmma in flight", prepare_with_roles<InFlight>);
    step("+ persistent blocks", prepare_with_roles<Persistent>);
    step("+ tiles in bands", prepare_with_roles<Banded>);
    step("+ TMA stores", prepare_with_roles<Staged>);
  }
  step("+ deferred stores", prepare_with_roles<Deferred>);
  step("+ multicast", prepare_with_roles<Clustered>);
  step("narrow tiles", prepare_with_roles<Narrow>);
}

void compare_products(ladder::Lesson& lesson, const ladder::Shape& shape) {
  Problem problem(shape);
  compare_pipelines(lesson, problem);
  compare_on_hopper(lesson, problem, "hgemm_hopper", Steps::all);
}

void compare_other_size(ladder::Lesson& lesson, const std::string& name,
                        const ladder::Shape& shape) {
  require_wgmma(lesson.gpu());
  ladder::require(Problem::bytes_needed(shape) < lesson.gpu().free_bytes(),
                  shape.text() + " does not fit in the GPU's memory");
  Problem problem(shape);
  compare_on_hopper(lesson, problem, name, Steps::fastest);
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Shape shape = lesson.size(Problem::bytes_needed, ladder::longest_product);
  lesson.gpu().require_sm(75, "mma.sync");

  compare_products(lesson, shape);
  lesson.check_shapes(compare_products, {{1, 1, 1}, {35, 79, 19}, {256, 128, 64}, {257, 519, 455}});
  // More tiles than blocks, so that a persistent block takes several, with k too short for a lap.
  if (!lesson.quick()) lesson.check_shapes(compare_products, {{2200, 2300, 130}});

  if (lesson.full()) {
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
  return ladder::run({__FILE__, sizes}, argc, argv, run_lesson);
}
