// Part 1: direct convolution, with a thread for each output, and the operations that can be folded
// or fused into it. Every kernel reads halves and adds in float.
#pragma once

#include "engine.cuh"
#include "layers.cuh"

__global__ void convolve_direct(Convolution layer) {
  const Window& window = layer.window;
  const int i = thread_index(), channel = i % window.out.channels;
  if (i >= layer.pixels * window.out.channels) return;
  const Patch patch(window, i / window.out.channels);
  const int pixel_octets = window.in.channels / octet_size;
  const auto* in = reinterpret_cast<const Octet*>(layer.in);
  const auto* filter =
      reinterpret_cast<const Octet*>(layer.weights) + size_t(channel) * layer.octets;

  float sum = layer.bias ? layer.bias[channel] : 0;
  for (int dy = 0; dy < window.side; ++dy) {
    for (int dx = 0; dx < window.side; ++dx) {
      if (!patch.covers(window, dy, dx)) continue;
      const Octet* values = in + patch.pixel(window, dy, dx) * pixel_octets;
      const Octet* weights = filter + (dy * window.side + dx) * pixel_octets;
      for (int octet = 0; octet < pixel_octets; ++octet) {
        const Octet value = values[octet], weight = weights[octet];
        for (int c = 0; c < octet_size; ++c)
          sum += float(value.values[c]) * float(weight.values[c]);
      }
    }
  }
  if (layer.residual) sum += float(layer.residual[i]);
  layer.out[i] = layer.relu ? fmaxf(sum, 0) : sum;
}

inline void launch_direct(const Convolution& layer, int /*index*/, cudaStream_t stream) {
  const unsigned blocks = blocks_for(layer.pixels * layer.window.out.channels);
  convolve_direct<<<blocks, block_threads, 0, stream>>>(layer);
}

struct Statistics {
  const float *gain, *shift, *mean, *variance;
};

// In training, the mean and variance are those of the batch. Afterwards they are constants.
__global__ void batch_norm(half* values, Statistics norm, int channels, int count) {
  const int i = thread_index(), c = i % channels;
  if (i >= count) return;
  const float standard =
      (float(values[i]) - norm.mean[c]) * rsqrtf(norm.variance[c] + norm_epsilon);
  values[i] = standard * norm.gain[c] + norm.shift[c];
}

__global__ void add_residual(half* values, const half* residual, int count) {
  const int i = thread_index();
  if (i < count) values[i] = float(values[i]) + float(residual[i]);
}

__global__ void relu(half* values, int count) {
  const int i = thread_index();
  if (i < count) values[i] = fmaxf(values[i], 0.0f);
}

// Step 1: a kernel for each operation, as a framework runs it. Each reads and writes the tensor.
inline Convolve separate_kernels(const Engine& engine) {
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

inline void direct_steps(ladder::Experiment& inference, Engine& engine) {
  inference.step("direct, separate kernels", [&] { engine.run(separate_kernels(engine)); });
  // Step 2: with BatchNorm folded and the rest done on the way out, a layer takes one kernel.
  inference.step("direct, folded and fused", [&] { engine.run(launch_direct); });
}
