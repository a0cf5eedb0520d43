#include "grader.hpp"

#include <cudnn.h>

#include <memory>

void solve(cudnnHandle_t cudnn, const float* in, const float* weights, float* out, int images,
           int channels, int height, int width, int filters);

namespace grader {
namespace {

constexpr int filter_height = 3, filter_width = 5, taps = filter_height * filter_width;

struct Layer {
  int images, channels, height, width, filters;
};

std::vector<float> convolve_on_cpu(const Layer& layer, const std::vector<float>& in,
                                   const std::vector<float>& weights, bool is_flipped) {
  const auto sum_around = [&](int image, int filter, int y, int x) {
    float sum = 0;
    for (int channel = 0; channel < layer.channels; ++channel) {
      for (int tap = 0; tap < taps; ++tap) {
        const int row = y + tap / filter_width - 1, col = x + tap % filter_width - 2;
        if (row < 0 || row >= layer.height || col < 0 || col >= layer.width) continue;
        sum += in[((image * layer.channels + channel) * layer.height + row) * layer.width + col] *
               weights[(filter * layer.channels + channel) * taps +
                       (is_flipped ? taps - 1 - tap : tap)];
      }
    }
    return sum;
  };
  std::vector<float> out;
  for (int plane = 0; plane < layer.images * layer.filters; ++plane) {
    for (int y = 0; y < layer.height; y += 2) {
      for (int x = 0; x < layer.width; x += 2) {
        out.push_back(sum_around(plane / layer.filters, plane % layer.filters, y, x));
      }
    }
  }
  return out;
}

void try_layer(Trial& trial, const Layer& layer) {
  // Small whole numbers survive TF32, and the tolerance leaves room for an FFT's rounding.
  const int pixels = layer.images * layer.height * layer.width;
  const auto values = random_integers<float>(pixels * layer.channels, 1, -4, 4);
  const auto factors = random_integers<float>(layer.filters * layer.channels * taps, 2, -4, 4);
  Expected expected(convolve_on_cpu(layer, values, factors, /*is_flipped=*/false));
  expected.within({0.05, 0}).mistake(
      convolve_on_cpu(layer, values, factors, /*is_flipped=*/true),
      "the filter is flipped. CUDNN_CONVOLUTION does that, and CUDNN_CROSS_CORRELATION does not.");

  cudnnHandle_t cudnn = nullptr;
  const cudnnStatus_t status = cudnnCreate(&cudnn);
  trial.require(status == CUDNN_STATUS_SUCCESS,
                format("The grader's cudnnCreate failed with %s.", cudnnGetErrorString(status)),
                "this cuDNN does not suit the driver or the GPU. See whether lesson 16 runs.");
  const std::unique_ptr<cudnnContext, decltype(&cudnnDestroy)> owner(cudnn, cudnnDestroy);

  const float* in = trial.input("in", values);
  const float* weights = trial.input("weights", factors);
  float* out = trial.output<float>("out", expected);
  trial.run([&] {
    solve(cudnn, in, weights, out, layer.images, layer.channels, layer.height, layer.width,
          layer.filters);
  });
}

}  // namespace

void set_exam(Exam& exam) {
  for (const Layer& layer :
       {Layer{1, 1, 3, 5, 1}, {1, 1, 6, 8, 2}, {2, 3, 9, 6, 4}, {3, 16, 33, 50, 7}}) {
    exam.add(format("images = %d, channels = %d, height = %d, width = %d, filters = %d",
                    layer.images, layer.channels, layer.height, layer.width, layer.filters),
             [layer](Trial& trial) { try_layer(trial, layer); });
  }
}

}  // namespace grader
