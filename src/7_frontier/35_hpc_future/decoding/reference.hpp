// GPT-2 on the CPU in FP32, with no cache and no tricks. Read this first: it is the whole model.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include "../../../common/random.hpp"
#include "../attention/reference.hpp"
#include "../model/gpt2.hpp"

namespace gpt2 = ladder::gpt2;

namespace on_cpu {

// Sixteen separate sums let the compiler use vector instructions.
inline float dot(const float* a, const float* b, int length) {
  float sums[16] = {};
  for (int k = 0; k < length; k += 16) {
    for (int i = 0; i < 16; ++i) sums[i] += a[k + i] * b[k + i];
  }
  return std::accumulate(sums, sums + 16, 0.0f);
}

inline Rows multiply(const Rows& in, const gpt2::Linear& layer) {
  Rows out(in.size(), layer.bias);
  for_each_in_parallel(layer.outputs, [&](size_t i) {
    const float* weights = &layer.weights[i * layer.inputs];
    for (size_t t = 0; t < in.size(); ++t) out[t][i] += dot(in[t].data(), weights, layer.inputs);
  });
  return out;
}

inline Rows normalise(Rows rows, const gpt2::Norm& norm, float epsilon) {
  for (std::vector<float>& row : rows) {
    const double mean = std::accumulate(row.begin(), row.end(), 0.0) / row.size();
    double variance = 0;
    for (const float value : row) variance += (value - mean) * (value - mean) / row.size();
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = (row[i] - mean) / std::sqrt(variance + epsilon) * norm.gain[i] + norm.bias[i];
    }
  }
  return rows;
}

// In each head, a token attends to itself and to the tokens before it.
inline Rows self_attention(const Rows& qkv, int width) {
  Rows out(qkv.size(), std::vector<float>(width));
  for_each_in_parallel(width / gpt2::head_size, [&](size_t head) {
    const size_t start = head * gpt2::head_size;
    const auto key = [&](size_t t, size_t i) { return qkv[t][width + start + i]; };
    const auto value = [&](size_t t, size_t i) { return qkv[t][2 * width + start + i]; };
    for (size_t t = 0; t < qkv.size(); ++t) {
      const float* query = &qkv[t][start];
      const std::vector<float> mean = attend({query, query + gpt2::head_size}, t + 1, key, value);
      std::copy(mean.begin(), mean.end(), &out[t][start]);
    }
  });
  return out;
}

inline Rows gelu(Rows rows) {
  for (std::vector<float>& row : rows) {
    for (float& x : row) x *= (1 + std::tanh(0.7978846f * (x + 0.044715f * x * x * x))) / 2;
  }
  return rows;
}

inline void add(Rows& to, const Rows& change) {
  for (size_t t = 0; t < to.size(); ++t) {
    for (size_t i = 0; i < to[t].size(); ++i) to[t][i] += change[t][i];
  }
}

inline void add_attention(Rows& state, const gpt2::Layer& layer, float epsilon) {
  const Rows qkv = multiply(normalise(state, layer.attention_norm, epsilon), layer.qkv);
  add(state, multiply(self_attention(qkv, layer.project.inputs), layer.project));
}

inline void add_mlp(Rows& state, const gpt2::Layer& layer, float epsilon) {
  const Rows hidden = gelu(multiply(normalise(state, layer.mlp_norm, epsilon), layer.expand));
  add(state, multiply(hidden, layer.contract));
}

// For each of the last `count` tokens, a score for every token that could follow it.
inline Rows logits(const gpt2::Checkpoint& model, const std::vector<int>& tokens, int count) {
  const int width = model.config.width;
  const float epsilon = model.config.epsilon;
  Rows state(tokens.size(), std::vector<float>(width));
  for (size_t t = 0; t < tokens.size(); ++t) {
    for (int i = 0; i < width; ++i) {
      state[t][i] = model.embedding.weights[tokens[t] * width + i] + model.positions[t * width + i];
    }
  }
  for (const gpt2::Layer& layer : model.layers) {
    add_attention(state, layer, epsilon);
    add_mlp(state, layer, epsilon);
  }
  state.erase(state.begin(), state.end() - count);
  return multiply(normalise(state, model.final_norm, epsilon), model.embedding);
}

}  // namespace on_cpu

// Untrained weights write nonsense, at the speed of trained ones.
inline gpt2::Checkpoint seeded_checkpoint(const gpt2::Config& config) {
  uint64_t seed = 0;
  const auto around = [&](float middle, float spread, size_t count) {
    return ladder::random_reals(count, ++seed, middle - spread, middle + spread);
  };
  const int width = config.width;
  const auto norm = [&] { return gpt2::Norm{around(1, 0.2f, width), around(0, 0.1f, width)}; };
  const auto linear = [&](int outputs, int inputs) {
    return gpt2::Linear{outputs, inputs, around(0, 2 / std::sqrt(inputs), outputs * inputs),
                        around(0, 0.1f, outputs)};
  };
  gpt2::Checkpoint model{config,
                         linear(config.vocabulary, width),
                         around(0, 0.1f, config.context * width),
                         {},
                         norm()};
  model.embedding.bias.assign(config.vocabulary, 0);
  for (int i = 0; i < config.layers; ++i) {
    model.layers.push_back({norm(), norm(), linear(3 * width, width), linear(width, width),
                            linear(4 * width, width), linear(width, 4 * width)});
  }
  return model;
}
