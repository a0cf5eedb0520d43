// Part 5: a gradient check of the PyTorch operator's two launches, which needs no PyTorch.
#pragma once

#include <cstddef>
#include <vector>

#include "../../common/lesson.cuh"
#include "operator.cuh"
#include "references.cuh"

// Nudges each input both ways and watches a loss, the sum of softmax(row)[i] * weights[i]. That
// needs double precision, and knows nothing of the formula in the backward kernel.
std::vector<double> gradient_by_differences(const std::vector<double>& logits,
                                            const std::vector<double>& weights, size_t cols) {
  constexpr double nudge = 0x1p-14;
  const auto loss_with = [&](size_t changed, double change) {
    const size_t start = changed / cols * cols;
    std::vector<double> row(logits.begin() + start, logits.begin() + start + cols);
    row[changed - start] += change;
    softmax_on_cpu(row);
    double loss = 0;
    for (size_t col = 0; col < cols; ++col) loss += row[col] * weights[start + col];
    return loss;
  };
  std::vector<double> gradient(logits.size());
  for (size_t i = 0; i < gradient.size(); ++i) {
    gradient[i] = (loss_with(i, nudge) - loss_with(i, -nudge)) / (2 * nudge);
  }
  return gradient;
}

void check_gradient(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const int rows = shape.side(0), cols = shape.side(1);
  const auto logits = test_matrix<double>(shape, /*with_masks=*/true);
  const auto weights = ladder::random_reals<double>(shape.count(), /*seed=*/7);
  ladder::DeviceBuffer<double> in(logits), out(shape.count());
  ladder::DeviceBuffer<double> out_grad(weights), in_grad(shape.count());

  const ladder::Stream stream;
  launch_softmax(in.data(), out.data(), rows, cols, stream);
  launch_softmax_backward(out.data(), out_grad.data(), in_grad.data(), rows, cols, stream);
  ladder::finish_kernels();
  lesson.check(shape.text() + " f64: the gradient matches finite differences",
               ladder::compare(in_grad.download(), gradient_by_differences(logits, weights, cols),
                               {/*absolute=*/1e-9}));
}

void run_pytorch(ladder::Lesson& lesson) {
  lesson.section("Softmax backwards", [&] {
    check_gradient(lesson, {6, 35});
    check_gradient(lesson, {6, 130});
  });
}
