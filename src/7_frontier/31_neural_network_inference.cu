// Lesson 31: Neural network inference
//
// A trained network is a file of numbers and a list of layers. Can our own kernels run a real
// ResNet, give PyTorch's answers, and give them sooner?
//
//   1. direct.cuh          a direct convolution, with BatchNorm folded and ReLU fused into it
//   2. implicit_gemm.cuh   the same on the Tensor Cores, and split-K for a single image
//   3. tuning.cuh          one CUDA graph, and the best tiling for each layer
//   4. classify.cuh        handwritten digits, and your own photo and model
//
// Build: nvcc -O3 -arch=native 31_neural_network_inference.cu -lpng -ljpeg -o neural_network_inference
// Needs: json, sm_75

#include <string>
#include <vector>

#include "../common/lesson.cuh"
#include "31_neural_network_inference/checks.cuh"
#include "31_neural_network_inference/classify.cuh"
#include "31_neural_network_inference/direct.cuh"
#include "31_neural_network_inference/implicit_gemm.cuh"
#include "31_neural_network_inference/tuning.cuh"

// Parts 1 to 3 each add their steps to the same table.
void compare_steps(ladder::Lesson& lesson, const std::string& name, Engine& engine,
                   const Reference& reference) {
  auto inference = experiment_on(lesson, name, engine, reference);
  if (lesson.runs("direct")) direct_steps(inference, engine);
  if (lesson.runs("implicit_gemm")) implicit_gemm_steps(inference, engine);
  if (lesson.runs("tuning")) tuning_steps(lesson, inference, engine);
}

// No tile divides this network's channels.
void check_awkward_network(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const Resnet net = SeededCheckpoint({8, 40}, /*blocks=*/1, /*classes=*/3)
                         .read({shape.side(1), shape.side(2), 3});
  const std::vector<float> images = ladder::random_reals(3 * shape.count(), /*seed=*/2);
  const Reference reference = fixed(run_on_cpu(net, images, shape.side(0)));
  Engine engine(net, images);
  compare_steps(lesson, "awkward", engine, reference);
  if (lesson.runs("tuning")) check_tilings(lesson, engine, reference);
}

void time_resnet18(ladder::Lesson& lesson) {
  const Resnet net =
      SeededCheckpoint({64, 128, 256, 512}, /*blocks=*/2, /*classes=*/1000).read({224, 224, 3});
  const std::vector<float> image = ladder::random_reals(net.image.count(), /*seed=*/1);
  Engine engine(net, image);
  compare_steps(lesson, "resnet18", engine, fixed(run_on_cpu(net, image, /*batch=*/1)));
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Options& options = lesson.options();
  const std::string folder = options.folder("--model");
  const Model model = read_model(folder);

  if (options.has("--input")) {
    if (options.has("--size")) throw ladder::BadInput("pass --input or --size, not both");
    const Photo photo = read_photo(lesson, model, options.text("--input"));
    Engine engine(model.net, photo.image);
    if (lesson.timed()) compare_steps(lesson, "photo", engine, photo.reference);
    return classify_photo(lesson, model, photo, engine);
  }
  if (options.has("--model")) throw ladder::BadInput("--model needs a photo; pass --input FILE");

  const Digits digits = read_digits(lesson, model, folder);
  Engine engine(model.net, digits.images);
  if (options.text("--part") != "classify") {
    compare_steps(lesson, "digits", engine, digits.reference);
    lesson.check_shapes(check_awkward_network, {{1, 1, 1}, {3, 13, 9}});
    if (lesson.timed() && !lesson.quick()) time_resnet18(lesson);
  }
  if (lesson.runs("classify")) score_digits(lesson, digits, engine);
}

int main(int argc, char** argv) {
  using ladder::Option;
  const ladder::Sizes sizes{"the number of held-out digits", /*quick=*/{3},
                            /*usual=*/{held_out_digits}, /*full=*/{held_out_digits},
                            /*longest_side=*/held_out_digits};
  const std::vector<Option> options = {
      Option::parts({"direct", "implicit_gemm", "tuning", "classify"})
          .uses("classify", {"--model", "--input", "--output"}),
      Option::folder("--model", "a ResNet's model.safetensors and config.json", "digits",
                     {"config.json", "model.safetensors", "held_out.png", "held_out.safetensors"}),
      {"--input", Option::input_file, "a PNG, JPEG or PNM photo to classify"},
      {"--output", Option::output_file, "a picture of the result", "classified.png"}};
  return ladder::run({__FILE__, sizes, options}, argc, argv, run_lesson);
}
