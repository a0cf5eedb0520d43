// The kernels that every step shares: those before, between and after the convolutions.
#pragma once

#include <cuda_fp16.h>

#include "resnet.hpp"

constexpr int warp_size = 32;
constexpr int block_threads = 128;
constexpr unsigned all_lanes = 0xffffffff;

// Eight neighbouring channels of a pixel, moved by one instruction.
struct alignas(16) Octet {
  half values[octet_size];
};

// Where the window of one output pixel lies on the input.
struct Patch {
  Patch() = default;
  __device__ Patch(const Window& window, int pixel) {
    const int row = pixel / window.out.width;
    top = row % window.out.height * window.stride - window.side / 2;
    left = pixel % window.out.width * window.stride - window.side / 2;
    corner = (row / window.out.height * window.in.height + top) * window.in.width + left;
  }

  // As unsigned, a negative number is huge. Unlike &&, & costs no branch.
  __device__ bool covers(const Window& window, int dy, int dx) const {
    return (unsigned(top + dy) < unsigned(window.in.height)) &
           (unsigned(left + dx) < unsigned(window.in.width));
  }
  __device__ int pixel(const Window& window, int dy, int dx) const {
    return corner + dy * window.in.width + dx;
  }

  int top, left, corner;
};

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void pad_channels(const half* image, int channels, half* out, int count) {
  const int i = thread_index(), pixel = i / octet_size, c = i % octet_size;
  if (i < count) out[i] = c < channels ? image[pixel * channels + c] : half(0.0f);
}

__global__ void max_pool(const half* in, half* out, Window window, int count) {
  const int i = thread_index(), channels = window.in.channels;
  if (i >= count) return;
  const Patch patch(window, i / channels);
  float largest = -INFINITY;
  for (int dy = 0; dy < pool_side; ++dy) {
    for (int dx = 0; dx < pool_side; ++dx) {
      if (!patch.covers(window, dy, dx)) continue;
      largest = fmaxf(largest, in[patch.pixel(window, dy, dx) * channels + i % channels]);
    }
  }
  out[i] = largest;
}

struct Add {
  __device__ float operator()(float one, float other) const { return one + other; }
};
struct Larger {
  __device__ float operator()(float one, float other) const { return fmaxf(one, other); }
};

template <class Combine>
__device__ float across_warp(float value, Combine combine) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(all_lanes, value, distance));
  }
  return value;
}

template <class Combine>
__device__ float across_block(float value, Combine combine) {
  __shared__ float of_warp[block_threads / warp_size];
  value = across_warp(value, combine);
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = value;
  __syncthreads();
  value = of_warp[0];
  for (int i = 1; i < block_threads / warp_size; ++i) value = combine(value, of_warp[i]);
  __syncthreads();
  return value;
}

// A warp for each channel of each image. blockIdx.y is the image.
__global__ void average_pool(const half* in, float* means, int pixels, int channels) {
  const int c = thread_index() / warp_size, lane = threadIdx.x % warp_size;
  if (c >= channels) return;
  float sum = 0;
  for (int pixel = lane; pixel < pixels; pixel += warp_size) {
    sum += float(in[(blockIdx.y * pixels + pixel) * channels + c]);
  }
  sum = across_warp(sum, Add{});
  if (lane == 0) means[blockIdx.y * channels + c] = sum / pixels;
}

// A warp for each class of each image.
__global__ void fully_connected(const float* means, const Octet* weights, const float* biases,
                                float* logits, int channels, int classes) {
  const int label = thread_index() / warp_size, lane = threadIdx.x % warp_size;
  if (label >= classes) return;
  float sum = 0;
  for (int c = lane * octet_size; c < channels; c += warp_size * octet_size) {
    const Octet weight = weights[(static_cast<size_t>(label) * channels + c) / octet_size];
    for (int i = 0; i < octet_size; ++i) {
      sum += float(weight.values[i]) * means[blockIdx.y * channels + c + i];
    }
  }
  sum = across_warp(sum, Add{});
  if (lane == 0) logits[blockIdx.y * classes + label] = sum + biases[label];
}

// A block for each image. Subtracting the largest logit keeps expf from overflowing.
__global__ void softmax(const float* logits, float* probabilities, int classes) {
  logits += blockIdx.x * classes;
  probabilities += blockIdx.x * classes;
  float largest = -INFINITY, total = 0;
  for (int i = threadIdx.x; i < classes; i += block_threads) largest = fmaxf(largest, logits[i]);
  largest = across_block(largest, Larger{});
  for (int i = threadIdx.x; i < classes; i += block_threads) total += expf(logits[i] - largest);
  total = across_block(total, Add{});
  for (int i = threadIdx.x; i < classes; i += block_threads) {
    probabilities[i] = expf(logits[i] - largest) / total;
  }
}
