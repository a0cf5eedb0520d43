// How every step is judged: layer by layer, against the network on the CPU.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "engine.cuh"
#include "reference.hpp"

// A half has three decimal digits, and every layer rounds its weights and its outputs.
inline ladder::Tolerance half_tolerance(const std::vector<float>& expected) {
  const auto [least, most] = std::minmax_element(expected.begin(), expected.end());
  return {0.01 * std::max(-*least, *most)};
}

// Gives the right answers. It is shown the tensors that the GPU computed.
using Reference = std::function<Answers(const Tensors& on_gpu)>;

inline Reference fixed(Answers answers) {
  return [answers = std::move(answers)](const Tensors&) { return answers; };
}

// Every layer is compared: the average over all pixels would hide a wrong edge from the logits.
inline ladder::Check expect_answers(Engine& engine, const Reference& reference) {
  const auto poison = [&engine] {
    const auto fill_with_nan = [](auto& buffer) {
      CUDA_CHECK(cudaMemset(buffer.data(), 0xff, buffer.bytes()));
    };
    for (auto& tensor : engine.tensors) fill_with_nan(tensor);
    for (auto* buffer : {&engine.means, &engine.logits, &engine.probabilities}) {
      fill_with_nan(*buffer);
    }
  };
  const auto verify = [&engine, &reference] {
    Tensors on_gpu;
    for (const auto& tensor : engine.tensors) {
      const std::vector<half> values = tensor.download();
      on_gpu.emplace_back(values.begin(), values.end());
    }
    const Answers expected = reference(on_gpu);

    ladder::Verdict first_wrong;
    const auto compare = [&](const std::string& name, const auto& values, const auto& wanted,
                             ladder::Tolerance tolerance) {
      const ladder::Verdict verdict = ladder::compare(values, wanted, tolerance);
      if (first_wrong.right && !verdict.right) first_wrong = {false, name + ": " + verdict.mistake};
    };
    for (size_t i = 0; i < on_gpu.size(); ++i) {
      compare(i == 0 ? "image" : engine.net.layers[i - 1].name, on_gpu[i], expected.tensors[i],
              half_tolerance(expected.tensors[i]));
    }
    const std::vector<float> logits = engine.logits.download();
    compare("logits", logits, expected.logits, half_tolerance(expected.logits));
    compare("softmax", engine.probabilities.download(),
            softmax_on_cpu(logits, engine.net.classes()), {1e-7, 1e-4});
    return first_wrong;
  };
  return {poison, verify};
}

inline ladder::Experiment experiment_on(ladder::Lesson& lesson, const std::string& name,
                                        Engine& engine, const Reference& reference) {
  const Extent& image = engine.net.image;
  return lesson.experiment(
      name, format("%dx%d, batch %d, f16", image.height, image.width, engine.batch),
      {static_cast<double>(engine.batch), "images/s", 0}, expect_answers(engine, reference));
}
