// Part 4: real work. The shipped network reads digits that it never saw, and any plain ResNet names
// what is in a photo.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "../../common/formats/image.hpp"
#include "checks.cuh"
#include "direct.cuh"
#include "implicit_gemm.cuh"
#include "model.hpp"
#include "pictures.hpp"

// The likeliest classes of one image, best first.
inline std::vector<Guess> best_guesses(const float* probabilities, int classes, int most) {
  std::vector<Guess> guesses(classes);
  for (int label = 0; label < classes; ++label) guesses[label] = {label, probabilities[label]};
  std::stable_sort(guesses.begin(), guesses.end(),
                   [](Guess one, Guess other) { return one.probability > other.probability; });
  guesses.resize(std::min(classes, most));
  return guesses;
}

inline void write_picture(ladder::Lesson& lesson, const ladder::Image& picture) {
  ladder::write_png(lesson.options().text("--output"), picture);
  lesson.print("  wrote " + lesson.options().text("--output"));
}

// ---- Digits -------------------------------------------------------------------------------------

constexpr size_t held_out_digits = 1000;

struct Digits {
  ladder::Image strip;  // one below another
  std::vector<float> labels, images;
  Reference reference;
};

// As many as --size asks for.
inline Digits read_digits(ladder::Lesson& lesson, const Model& model, const std::string& folder) {
  const ladder::Safetensors answers(folder + "/held_out.safetensors");
  std::vector<float> labels = answers.floats("labels", {held_out_digits});
  ladder::Image strip = ladder::read_image(folder + "/held_out.png", 1);
  const int batch = lesson.size(/*bytes_per_element=*/64 * 1024).side(0);
  std::vector<float> images = normalised(strip, model.config);
  images.resize(batch * model.net.image.count());

  // PyTorch's logits take the place of our own reference's.
  Answers expected = run_on_cpu(model.net, images, batch);
  expected.logits = answers.floats("logits", {held_out_digits, 10});
  expected.logits.resize(batch * model.net.classes());
  return {std::move(strip), std::move(labels), std::move(images), fixed(std::move(expected))};
}

inline void score_digits(ladder::Lesson& lesson, const Digits& digits, Engine& engine) {
  lesson.section("Digits that the network never saw in training", [&] {
    const ladder::Check check = expect_answers(engine, digits.reference);
    check.poison();
    engine.run(launch_wmma);
    lesson.check("every layer matches the CPU, and the logits PyTorch's", check.verify());

    const int batch = engine.batch, classes = engine.net.classes();
    const std::vector<float> probabilities = engine.probabilities.download();
    std::vector<Guess> guesses;
    int right = 0;
    for (int i = 0; i < batch; ++i) {
      guesses.push_back(best_guesses(&probabilities[i * classes], classes, 1)[0]);
      right += guesses[i].label == digits.labels[i];
    }
    lesson.print(format("  %d of %d are right", right, batch));
    if (batch == held_out_digits) lesson.check("at least 97% are right", right >= 0.97 * batch);
    write_picture(lesson, draw_digits(digits.strip, guesses, digits.labels));
  });
}

// ---- A photo ------------------------------------------------------------------------------------

struct Photo {
  std::string path;
  ladder::Image crop;
  std::vector<float> image;
  Reference reference;
};

inline Photo read_photo(ladder::Lesson& lesson, const Model& model, const std::string& path) {
  const Resnet& net = model.net;
  ladder::Image crop = centre_crop(ladder::read_image(path, net.image.channels), model.config);
  double values = net.class_weights.size();
  for (const Layer& layer : net.layers)
    values += layer.window.out.count() + 2 * layer.weights.size();
  lesson.require_memory(values * sizeof(half), "the model");

  const std::vector<float> image = normalised(crop, model.config);
  // A deep, trained network can magnify its first layers' rounding errors many times, so here each
  // layer is judged on the inputs that it really had.
  const auto reference = [&net, image](const Tensors& on_gpu) {
    return run_on_cpu(net, image, /*batch=*/1, &on_gpu);
  };
  return {path, std::move(crop), image, reference};
}

// One pass of the plain kernels is all that the simulator has time for.
inline void classify_photo(ladder::Lesson& lesson, const Model& model, const Photo& photo,
                           Engine& engine) {
  lesson.section("The likeliest classes of " + photo.path, [&] {
    const ladder::Check check = expect_answers(engine, photo.reference);
    check.poison();
    engine.run(launch_direct);
    const std::vector<float> probabilities = engine.probabilities.download();
    const std::vector<Guess> guesses = best_guesses(probabilities.data(), model.net.classes(), 5);
    for (const Guess& guess : guesses) {
      lesson.print(format("  %8.4f%%  class %-4d %s", 100 * guess.probability, guess.label,
                          model.config.class_names[guess.label].c_str()));
    }
    lesson.check("every layer matches the CPU", check.verify());
    write_picture(lesson, draw_guesses(photo.crop, guesses));
  });
}
