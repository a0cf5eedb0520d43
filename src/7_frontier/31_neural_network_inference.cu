// Lesson 31: Neural network inference
//
// A trained network is a file of numbers and a list of layers. Can our own kernels run a real
// ResNet, give PyTorch's answers, and give them sooner?
//
// Build: nvcc -O3 -arch=native 31_neural_network_inference.cu -lpng -ljpeg -o neural_network_inference
// Needs: json, sm_75

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "../common/formats/image.hpp"
#include "../common/lesson.cuh"
#include "31_neural_network_inference/convolutions.cuh"
#include "31_neural_network_inference/model.hpp"
#include "31_neural_network_inference/pictures.hpp"
#include "31_neural_network_inference/reference.hpp"

using ladder::ceil_div;
using ladder::DeviceBuffer;
using ladder::format;

// ---- The network on the GPU ---------------------------------------------------------------------

std::vector<half> halves(const std::vector<float>& values) {
  return {values.begin(), values.end()};
}

// After training, BatchNorm only scales and shifts each channel. Scaling a sum is the same as
// scaling its weights, so it can be folded into the convolution before it, and then costs nothing.
struct Folded {
  explicit Folded(const Layer& layer) : weights(layer.weights), bias(layer.shift) {
    const size_t terms = layer.terms();
    for (size_t c = 0; c < bias.size(); ++c) {
      const float scale = layer.gain[c] / std::sqrt(layer.variance[c] + norm_epsilon);
      for (size_t k = 0; k < terms; ++k) weights[c * terms + k] *= scale;
      bias[c] -= layer.mean[c] * scale;
    }
  }

  std::vector<float> weights, bias;
};

struct DeviceLayer {
  DeviceLayer(const Layer& layer, const Folded& folded)
      : weights(halves(layer.weights)),
        folded_weights(halves(folded.weights)),
        folded_bias(folded.bias),
        gain(layer.gain),
        shift(layer.shift),
        mean(layer.mean),
        variance(layer.variance) {}

  DeviceBuffer<half> weights, folded_weights;
  DeviceBuffer<float> folded_bias, gain, shift, mean, variance;
};

// The steps differ only in how they launch the convolution of layer `index`.
using Convolve = std::function<void(const Convolution&, int index, cudaStream_t)>;

unsigned blocks_for(size_t threads) { return ceil_div(threads, block_threads); }

// Each layer keeps its own output, so that a wrong answer can be traced to the layer that began it.
struct Engine {
  Engine(const Resnet& net, const std::vector<float>& pixels)
      : net(net),
        batch(static_cast<int>(pixels.size() / net.image.count())),
        images(halves(pixels)),
        class_weights(halves(net.class_weights)),
        class_biases(net.class_biases),
        means(batch * net.extent(net.last_tensor()).channels),
        logits(batch * net.classes()),
        probabilities(logits.size()) {
    for (int i = 0; i <= net.last_tensor(); ++i)
      tensors.emplace_back(batch * net.extent(i).count());
    layers.resize(net.layers.size());
    for (size_t i = 0; i < layers.size(); ++i) {
      if (!net.layers[i].is_pooling()) layers[i].emplace(net.layers[i], Folded(net.layers[i]));
    }
  }

  Convolution convolution(int index) {
    const Layer& layer = net.layers[index];
    return {layer.window,
            batch * layer.window.out.height * layer.window.out.width,
            layer.terms() / octet_size,
            Divider(layer.window.in.channels / octet_size),
            Divider(layer.window.side),
            tensors[layer.input].data(),
            layers[index]->folded_weights.data(),
            layer.residual == no_tensor ? nullptr : tensors[layer.residual].data(),
            layers[index]->folded_bias.data(),
            layer.relu,
            tensors[index + 1].data()};
  }

  void run(const Convolve& convolve, cudaStream_t stream = nullptr) {
    pad_channels<<<blocks_for(tensors[0].size()), block_threads, 0, stream>>>(
        images.data(), net.image.channels, tensors[0].data(), tensors[0].size());
    for (int i = 0; i < net.last_tensor(); ++i) {
      const Layer& layer = net.layers[i];
      DeviceBuffer<half>& out = tensors[i + 1];
      if (layer.is_pooling()) {
        max_pool<<<blocks_for(out.size()), block_threads, 0, stream>>>(
            tensors[layer.input].data(), out.data(), layer.window, out.size());
      } else {
        convolve(convolution(i), i, stream);
      }
    }
    const Extent last = net.extent(net.last_tensor());
    const auto a_warp_each = [&](size_t count) {
      return dim3(blocks_for(count * warp_size), batch);
    };
    average_pool<<<a_warp_each(last.channels), block_threads, 0, stream>>>(
        tensors.back().data(), means.data(), last.height * last.width, last.channels);
    fully_connected<<<a_warp_each(net.classes()), block_threads, 0, stream>>>(
        means.data(), reinterpret_cast<const Octet*>(class_weights.data()), class_biases.data(),
        logits.data(), last.channels, net.classes());
    softmax<<<batch, block_threads, 0, stream>>>(logits.data(), probabilities.data(),
                                                 net.classes());
  }

  const Resnet& net;
  int batch;
  DeviceBuffer<half> images, class_weights;
  DeviceBuffer<float> class_biases, means, logits, probabilities;
  std::vector<DeviceBuffer<half>> tensors;
  std::vector<std::optional<DeviceLayer>> layers;  // pooling has no weights
};

// ---- The steps ----------------------------------------------------------------------------------

// Steps 1 and 2 both convolve with a thread for each output.
void launch_direct(const Convolution& layer, int /*index*/, cudaStream_t stream) {
  const unsigned blocks = blocks_for(layer.pixels * layer.window.out.channels);
  convolve_direct<<<blocks, block_threads, 0, stream>>>(layer);
}

// Step 1: a kernel for each operation, as a framework runs it. Each reads and writes the tensor.
Convolve separate_kernels(const Engine& engine) {
  return [&engine](const Convolution& layer, int index, cudaStream_t stream) {
    const DeviceLayer& own = *engine.layers[index];
    Convolution bare = layer;
    bare.weights = own.weights.data();
    bare.bias = nullptr;
    bare.residual = nullptr;
    bare.relu = false;
    launch_direct(bare, index, stream);

    const int channels = layer.window.out.channels, count = layer.pixels * channels;
    const unsigned blocks = blocks_for(count);
    const Statistics norm{own.gain.data(), own.shift.data(), own.mean.data(), own.variance.data()};
    batch_norm<<<blocks, block_threads, 0, stream>>>(layer.out, norm, channels, count);
    if (layer.residual) {
      add_residual<<<blocks, block_threads, 0, stream>>>(layer.out, layer.residual, count);
    }
    if (layer.relu) relu<<<blocks, block_threads, 0, stream>>>(layer.out, count);
  };
}

// Step 2 is launch_direct alone. With BatchNorm folded and the rest done on the way out, a layer
// takes just that one kernel.

dim3 tiles_of(const Convolution& layer, int pixels, int channels) {
  return dim3(ceil_div(layer.pixels, pixels), ceil_div(layer.window.out.channels, channels));
}

// Step 3: the same layer as a matrix product on the Tensor Cores.
void launch_wmma(const Convolution& layer, int /*index*/, cudaStream_t stream) {
  convolve_wmma<<<tiles_of(layer, wmma_tile, wmma_tile), 4 * warp_size, 0, stream>>>(layer);
}

// Step 4: a layer of one image leaves most of the GPU idle, so more warps share each sum.
struct Tiling {
  template <int pixels, int channels, int depth>
  static Tiling of(int warps) {
    return {convolve_split<pixels, channels, depth>, pixels, channels, depth, warps};
  }

  size_t shared_bytes() const { return sizeof(float) * warps * pixels * (channels + sums_padding); }
  std::string text() const {
    return format("%dx%d, depth %d, %d warps", pixels, channels, depth, warps);
  }
  void operator()(const Convolution& layer, int /*index*/, cudaStream_t stream) const {
    kernel<<<tiles_of(layer, pixels, channels), warps * warp_size, shared_bytes(), stream>>>(layer);
  }

  void (*kernel)(Convolution);
  int pixels, channels, depth, warps;
};

std::vector<Tiling> tilings(int warps) {
  std::vector<Tiling> fitting;
  for (const Tiling& tiling :
       {Tiling::of<16, 16, 6>(warps), Tiling::of<16, 16, 2>(warps), Tiling::of<16, 32, 3>(warps),
        Tiling::of<32, 16, 3>(warps), Tiling::of<32, 32, 3>(warps), Tiling::of<32, 32, 1>(warps),
        Tiling::of<32, 64, 1>(warps), Tiling::of<64, 32, 1>(warps)}) {
    if (tiling.shared_bytes() <= 48 * 1024) fitting.push_back(tiling);
  }
  return fitting;
}

// Steps 5 and 6 repeat 3 and 4. The kernels are now about as short as their launches, so a graph
// launches them all.
using Executable = ladder::Owner<cudaGraphExec_t, cudaGraphExecDestroy>;

Executable capture(const std::function<void(cudaStream_t)>& launches) {
  const ladder::Stream stream;
  ladder::Owner<cudaGraph_t, cudaGraphDestroy> graph;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launches(stream);
  CUDA_CHECK(cudaStreamEndCapture(stream, graph.receive()));
  Executable executable;
  CUDA_CHECK(cudaGraphInstantiate(executable.receive(), graph, 0));
  return executable;
}

void graph_step(ladder::Experiment& experiment, const std::string& name, Engine& engine,
                const Convolve& convolve) {
  const Executable graph = capture([&](cudaStream_t stream) { engine.run(convolve, stream); });
  experiment.step(name, [&] { CUDA_CHECK(cudaGraphLaunch(graph, nullptr)); });
}

// Step 7: early layers have many short sums and late ones a few long sums, so no tiling suits all.
// Each is timed in a graph of its own, or we would be timing the launches.
struct Choice {
  Tiling tiling;
  double microseconds;
};

Choice fastest_tiling(const Convolution& layer, int index, int repeats) {
  constexpr int samples = 3;
  std::optional<Choice> best;
  for (const int warps : {1, 2, 3, 6, 9, most_warps}) {
    for (const Tiling& tiling : tilings(warps)) {
      const Executable graph = capture([&](cudaStream_t stream) {
        for (int i = 0; i < repeats; ++i) tiling(layer, index, stream);
      });
      const auto replay = [&] { CUDA_CHECK(cudaGraphLaunch(graph, nullptr)); };
      const std::vector<double> ms =
          ladder::take_samples(samples, replay, {}, ladder::Clock::events);
      const double microseconds = 1000 * *std::min_element(ms.begin(), ms.end()) / repeats;
      if (!best || microseconds < best->microseconds) best = {tiling, microseconds};
    }
  }
  return *best;
}

// Returns the table of what was chosen.
std::string tuned_step(ladder::Lesson& lesson, ladder::Experiment& experiment, Engine& engine) {
  // On a slow GPU, fewer kernels are enough to outlast the launch of their graph.
  const int repeats = static_cast<int>(std::clamp(16 / lesson.slowdown(), 1.0, 8.0));
  std::vector<Convolve> chosen(engine.layers.size());
  std::string table = format("\n  %-22s %7s %8s %6s %7s  fastest tiling", "layer", "pixels",
                             "channels", "terms", "us");
  for (int i = 0; i < engine.net.last_tensor(); ++i) {
    const Layer& layer = engine.net.layers[i];
    if (layer.is_pooling()) continue;
    const Convolution convolution = engine.convolution(i);
    const Choice choice = fastest_tiling(convolution, i, repeats);
    chosen[i] = choice.tiling;
    table += format("\n  %-22s %7d %8d %6d %7.1f  %s", layer.name.c_str(), convolution.pixels,
                    layer.window.out.channels, layer.terms(), choice.microseconds,
                    choice.tiling.text().c_str());
  }
  graph_step(
      experiment, "graph, each layer tuned", engine,
      [&](const Convolution& layer, int i, cudaStream_t stream) { chosen[i](layer, i, stream); });
  return table;
}

// ---- Checking and comparing ---------------------------------------------------------------------

// A half has three decimal digits, and every layer rounds its weights and its outputs.
ladder::Tolerance half_tolerance(const std::vector<float>& expected) {
  const auto [least, most] = std::minmax_element(expected.begin(), expected.end());
  return {0.01 * std::max(-*least, *most)};
}

// Gives the right answers. It is shown the tensors that the GPU computed.
using Reference = std::function<Answers(const Tensors& on_gpu)>;

Reference fixed(Answers answers) {
  return [answers = std::move(answers)](const Tensors&) { return answers; };
}

// Every layer is compared: the average over all pixels would hide a wrong edge from the logits.
ladder::Check expect_answers(Engine& engine, const Reference& reference) {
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

ladder::Experiment experiment_on(ladder::Lesson& lesson, const std::string& name, Engine& engine,
                                 const Reference& reference) {
  const Extent& image = engine.net.image;
  return lesson.experiment(
      name, format("%dx%d, batch %d, f16", image.height, image.width, engine.batch),
      {static_cast<double>(engine.batch), "images/s", 0}, expect_answers(engine, reference));
}

void compare_steps(ladder::Lesson& lesson, const std::string& name, Engine& engine,
                   const Reference& reference) {
  auto inference = experiment_on(lesson, name, engine, reference);
  const Tiling split = Tiling::of<16, 32, 3>(/*warps=*/6);
  inference.step("direct, separate kernels", [&] { engine.run(separate_kernels(engine)); });
  inference.step("direct, folded and fused", [&] { engine.run(launch_direct); });
  inference.step("implicit GEMM, WMMA", [&] { engine.run(launch_wmma); });
  inference.step("split sums, mma.sync", [&] { engine.run(split); });
  graph_step(inference, "graph, WMMA", engine, launch_wmma);
  graph_step(inference, "graph, split sums", engine, split);
  if (lesson.timed() && !lesson.quick()) lesson.print(tuned_step(lesson, inference, engine));
}

// No tile divides this network's channels, and the timing could choose any tiling, so all are run.
void check_awkward_network(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const Resnet net = SeededCheckpoint({8, 40}, /*blocks=*/1, /*classes=*/3)
                         .read({shape.side(1), shape.side(2), 3});
  const std::vector<float> images = ladder::random_reals(3 * shape.count(), /*seed=*/2);
  const Reference reference = fixed(run_on_cpu(net, images, shape.side(0)));
  Engine engine(net, images);
  compare_steps(lesson, "awkward", engine, reference);
  auto all_tilings = experiment_on(lesson, "tilings", engine, reference);
  for (const int warps : {1, 3, most_warps}) {
    for (const Tiling& tiling : tilings(warps)) {
      all_tilings.step(tiling.text(), [&] { engine.run(tiling); });
    }
  }
}

void time_resnet18(ladder::Lesson& lesson) {
  const Resnet net =
      SeededCheckpoint({64, 128, 256, 512}, /*blocks=*/2, /*classes=*/1000).read({224, 224, 3});
  const std::vector<float> image = ladder::random_reals(net.image.count(), /*seed=*/1);
  Engine engine(net, image);
  compare_steps(lesson, "resnet18", engine, fixed(run_on_cpu(net, image, /*batch=*/1)));
}

// ---- Real work ----------------------------------------------------------------------------------

// The likeliest classes of one image, best first.
std::vector<Guess> best_guesses(const float* probabilities, int classes, int most) {
  std::vector<Guess> guesses(classes);
  for (int label = 0; label < classes; ++label) guesses[label] = {label, probabilities[label]};
  std::stable_sort(guesses.begin(), guesses.end(),
                   [](Guess one, Guess other) { return one.probability > other.probability; });
  guesses.resize(std::min(classes, most));
  return guesses;
}

void write_picture(ladder::Lesson& lesson, const ladder::Image& picture) {
  ladder::write_png(lesson.options().text("--output"), picture);
  lesson.print("  wrote " + lesson.options().text("--output"));
}

constexpr size_t held_out_digits = 1000;

void score_digits(ladder::Lesson& lesson, const Model& model, const std::string& folder) {
  const Resnet& net = model.net;
  const ladder::Safetensors answers(folder + "/held_out.safetensors");
  const std::vector<float> labels = answers.floats("labels", {held_out_digits});
  const ladder::Image strip = ladder::read_image(folder + "/held_out.png", 1);
  const int batch = lesson.size(/*bytes_per_element=*/64 * 1024).side(0);
  std::vector<float> images = normalised(strip, model.config);
  images.resize(batch * net.image.count());

  // PyTorch's logits take the place of our own reference's.
  Answers expected = run_on_cpu(net, images, batch);
  expected.logits = answers.floats("logits", {held_out_digits, 10});
  expected.logits.resize(batch * net.classes());
  Engine engine(net, images);
  compare_steps(lesson, "digits", engine, fixed(std::move(expected)));

  lesson.section("Digits that the network never saw in training", [&] {
    engine.run(launch_wmma);
    const std::vector<float> probabilities = engine.probabilities.download();
    std::vector<Guess> guesses;
    int right = 0;
    for (int i = 0; i < batch; ++i) {
      guesses.push_back(best_guesses(&probabilities[i * net.classes()], net.classes(), 1)[0]);
      right += guesses[i].label == labels[i];
    }
    lesson.print(format("  %d of %d are right", right, batch));
    if (batch == held_out_digits) lesson.check("at least 97% are right", right >= 0.97 * batch);
    write_picture(lesson, draw_digits(strip, guesses, labels));
  });
}

void classify_photo(ladder::Lesson& lesson, const Model& model, const std::string& path) {
  const Resnet& net = model.net;
  const ladder::Image crop =
      centre_crop(ladder::read_image(path, net.image.channels), model.config);
  double values = net.class_weights.size();
  for (const Layer& layer : net.layers)
    values += layer.window.out.count() + 2 * layer.weights.size();
  lesson.require_memory(values * sizeof(half), "the model");

  const std::vector<float> image = normalised(crop, model.config);
  // A deep, trained network can magnify its first layers' rounding errors many times, so here each
  // layer is judged on the inputs that it really had.
  const Reference reference = [&](const Tensors& on_gpu) {
    return run_on_cpu(net, image, /*batch=*/1, &on_gpu);
  };
  Engine engine(net, image);
  if (lesson.timed()) compare_steps(lesson, "photo", engine, reference);

  // One pass of the plain kernels is all that the simulator has time for.
  lesson.section("The likeliest classes of " + path, [&] {
    const ladder::Check check = expect_answers(engine, reference);
    check.poison();
    engine.run(launch_direct);
    const std::vector<float> probabilities = engine.probabilities.download();
    const std::vector<Guess> guesses = best_guesses(probabilities.data(), net.classes(), 5);
    for (const Guess& guess : guesses) {
      lesson.print(format("  %8.4f%%  class %-4d %s", 100 * guess.probability, guess.label,
                          model.config.class_names[guess.label].c_str()));
    }
    lesson.check("every layer matches the CPU", check.verify());
    write_picture(lesson, draw_guesses(crop, guesses));
  });
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Options& options = lesson.options();
  const std::string folder = options.folder("--model");
  const Model model = read_model(folder);

  if (options.has("--input")) return classify_photo(lesson, model, options.text("--input"));
  if (options.has("--model")) throw ladder::BadInput("--model needs a photo; pass --input FILE");
  score_digits(lesson, model, folder);
  lesson.check_shapes(check_awkward_network, {{1, 1, 1}, {3, 13, 9}});
  if (lesson.timed() && !lesson.quick()) time_resnet18(lesson);
}

int main(int argc, char** argv) {
  using ladder::Option;
  const ladder::Sizes sizes{"the number of held-out digits", /*quick=*/{3},
                            /*usual=*/{held_out_digits}, /*full=*/{held_out_digits},
                            /*longest_side=*/held_out_digits};
  const std::vector<Option> options = {
      Option::folder("--model", "a ResNet's model.safetensors and config.json", "digits",
                     {"config.json", "model.safetensors", "held_out.png", "held_out.safetensors"}),
      {"--input", Option::input_file, "a PNG, JPEG or PNM photo to classify"},
      {"--output", Option::output_file, "a picture of the result", "classified.png"}};
  return ladder::run({__FILE__, sizes, options}, argc, argv, run_lesson);
}
