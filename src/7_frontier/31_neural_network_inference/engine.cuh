// The network on the GPU: its weights, its tensors, and one pass through its layers.
#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "../../common/lesson.cuh"
#include "layers.cuh"
#include "resnet.hpp"

using ladder::ceil_div;
using ladder::DeviceBuffer;
using ladder::format;

inline std::vector<half> halves(const std::vector<float>& values) {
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

// n / divisor by one multiplication, where a division takes some twenty instructions. It is exact
// while n * divisor is below 2^31. __umulhi gives the upper 32 bits of a product.
struct Divider {
  explicit Divider(int divisor) : divisor(divisor), reciprocal((1u << 31) / divisor + 1) {}
  __device__ int quotient(int n) const { return __umulhi(2 * n, reciprocal); }

  int divisor;
  unsigned reciprocal;
};

// out = relu(window * weights + bias + residual). The last three parts are optional.
struct Convolution {
  Window window;
  int pixels;  // of the output, in the whole batch
  int octets;  // the length of one sum, in octets
  Divider by_pixel_octets, by_side;
  const half *in, *weights, *residual;
  const float* bias;
  bool relu;
  half* out;
};

// The steps differ only in how they launch the convolution of layer `index`.
using Convolve = std::function<void(const Convolution&, int index, cudaStream_t)>;

inline unsigned blocks_for(size_t threads) { return ceil_div(threads, block_threads); }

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
