// Part 4: proves and times chooser.cuh, at the shapes of real models and at random ones.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "../../common/lesson.cuh"
#include "../../common/sweep.cuh"
#include "chooser.cuh"
#include "layers.cuh"
#include "problem.cuh"

template <class Layer>
void run_chosen(ladder::Lesson& lesson, const std::string& name, RowProblem& problem, Layer layer) {
  problem.experiment(lesson, name).step("chosen", [&] {
    launch_chosen(layer, problem.in.data(), problem.out.data(), problem.rows, problem.cols);
  });
}

void compare_chosen(ladder::Lesson& lesson, const ladder::Shape& shape, const std::string& suffix) {
  {
    RowProblem problem = softmax_problem(shape);
    run_chosen(lesson, "softmax_" + suffix, problem, Softmax<__half>{});
  }
  const LayerNormOnCpu reference(8 *
                                 ladder::ceil_div(shape.sides[1], 8));  // whole chunks of weights
  const ladder::DeviceBuffer<__half> gain(reference.gains), bias(reference.biases);
  RowProblem problem(shape, /*with_masks=*/false, reference, layernorm_tolerance);
  run_chosen(lesson, "layernorm_" + suffix, problem, LayerNorm{gain.data(), bias.data()});
}

void run_chooser(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const auto sweep = [&](const std::string& suffix, const std::vector<ladder::Shape>& shapes) {
    ladder::sweep(
        lesson, shapes,
        [](const ladder::Shape& each) { return 2.0 * sizeof(__half) * each.count(); },
        [&](const ladder::Shape& each) { compare_chosen(lesson, each, suffix); });
  };
  if (lesson.full() && !lesson.options().size()) {
    // An attention head, GPT-2's width, its vocabulary, and a larger vocabulary.
    sweep("shapes", {{1048576, 64}, {131072, 768}, {4096, 50257}, {1024, 131072}});
    // From 128 to 256 MiB, so that no GPU's L2 holds one.
    const auto beyond_l2 = [](const ladder::Shape& each) { return each.count() >> 26 == 1; };
    sweep("random", ladder::random_shapes({64, 2}, {1 << 26, 1 << 20}, /*seed=*/25, beyond_l2));
  } else {
    sweep("shapes", {shape});
  }

  const auto check = [](ladder::Lesson& lesson, const ladder::Shape& each) {
    compare_chosen(lesson, each, "shapes");
  };
  lesson.check_shapes(check, {{1, 1}, {771, 3}, {35, 64}, {67, 77}, {19, 300}, {19, 301}});
  lesson.check_shapes(check, {{6, 2056}, {9, 1025}, {1, 20001}});
}
