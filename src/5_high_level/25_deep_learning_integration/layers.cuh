// Softmax and layer norm in one form, so that a kernel can serve both. Each thread adds its values
// to a Summary, the threads merge their summaries, and the row's summary gives every result.
#pragma once

#include "layernorm.cuh"
#include "rows.cuh"
#include "softmax.cuh"

// The two numbers that a row's results need: what to subtract, and what to multiply by.
template <class Real>
struct Norm {
  Real centre, scale;
};

template <class T>
struct Softmax {
  using Value = T;
  using Real = Wide<T>;

  static constexpr int weight_arrays = 0;
  __device__ const T* weights(int /*array*/) const { return nullptr; }

  struct Summary {
    Real peak, sum;
  };

  static __device__ Summary empty() { return {lowest_finite<Real>(), 0}; }

  template <int n>
  static __device__ void add(Summary& summary, Chunk<T, n> chunk) {
    Real peak = summary.peak;
    for (const T value : chunk.values) peak = max(peak, widen(value));
    Real sum = summary.sum * exponential(summary.peak - peak);
    for (const T value : chunk.values) sum += exponential(widen(value) - peak);
    summary = {peak, sum};
  }

  static __device__ Summary merge(Summary own, int lanes) {
    const Real peak = lanes_max(own.peak, lanes);
    return {peak, lanes_sum(own.sum * exponential(own.peak - peak), lanes)};
  }

  static __device__ Norm<Real> finish(Summary row) { return {row.peak, inverse_or_zero(row.sum)}; }

  template <int n, class LoadWeights>
  static __device__ Chunk<T, n> apply(Chunk<T, n> chunk, Norm<Real> norm, LoadWeights /*load*/) {
    for (T& value : chunk.values) {
      value = narrow<T>(exponential(widen(value) - norm.centre) * norm.scale);
    }
    return chunk;
  }
};

struct LayerNorm {
  using Value = __half;

  const __half *gain, *bias;  // each starts on 16 bytes, and is padded to a multiple of 16
  static constexpr int weight_arrays = 2;
  __device__ const __half* weights(int array) const { return array == 0 ? gain : bias; }

  struct Summary {
    float count, mean, squares;  // the last sums the squared deviations from that mean
  };

  static __device__ Summary empty() { return {0, 0, 0}; }

  // Welford's update, for n values at once.
  template <int n>
  static __device__ void add(Summary& summary, Chunk<__half, n> chunk) {
    float sum = widen(chunk.values[0]);
    for (int i = 1; i < n; ++i) sum += widen(chunk.values[i]);
    const float mean = sum / n;
    if constexpr (n > 1) {
      for (const __half value : chunk.values) summary.squares += square(widen(value) - mean);
    }
    const float gap = mean - summary.mean, share = __fdividef(n, summary.count + n);
    summary.squares += square(gap) * share * summary.count;
    summary.mean += gap * share;
    summary.count += n;
  }

  static __device__ Summary merge(Summary own, int lanes) {
    const float count = lanes_sum(own.count, lanes);
    const float mean = lanes_sum(own.mean * own.count, lanes) / max(count, 1.0f);
    return {count, mean, lanes_sum(own.squares + square(own.mean - mean) * own.count, lanes)};
  }

  static __device__ Norm<float> finish(Summary row) {
    return {row.mean, rsqrtf(__fdividef(row.squares, row.count) + layernorm_epsilon)};
  }

  // load(array) gives that array's weights for the chunk's columns.
  template <int n, class LoadWeights>
  static __device__ Chunk<__half, n> apply(Chunk<__half, n> chunk, Norm<float> norm,
                                           LoadWeights load) {
    const Chunk<__half, n> gains = load(0), biases = load(1);
    for (int i = 0; i < n; ++i) {
      const float normal = (widen(chunk.values[i]) - norm.centre) * norm.scale;
      chunk.values[i] = narrow<__half>(normal * widen(gains.values[i]) + widen(biases.values[i]));
    }
    return chunk;
  }
};
