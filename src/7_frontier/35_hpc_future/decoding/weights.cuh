// A checkpoint on the GPU: all of it, or one rank's share. Matrices are FP16, and vectors FP32.
#pragma once

#include <cuda_fp16.h>

#include <cstddef>
#include <vector>

#include "../../../common/owners.cuh"
#include "../model/gpt2.hpp"

using ladder::gpt2::head_size;

struct Norm {
  const float *gain, *bias;
  float epsilon;
};

struct Linear {
  const half* weights;  // a row of `inputs` for each output
  const float* bias;
  int outputs, inputs;

  __device__ const uint4* row(int output) const {
    return reinterpret_cast<const uint4*>(weights + output * inputs);
  }
};

struct Layer {
  Norm attention_norm, mlp_norm;
  Linear qkv, project, expand, contract;
};

// A rank owns some of the heads, and the same fraction of the MLP's hidden values.
struct Share {
  int rank = 0, ranks = 1;
};

class Weights {
 public:
  explicit Weights(const ladder::gpt2::Checkpoint& model, Share share = {})
      : config(model.config),
        share(share),
        first_head(config.heads() * share.rank / share.ranks),
        heads(config.heads() * (share.rank + 1) / share.ranks - first_head),
        matrices(config.width *
                 (config.vocabulary + size_t{12} * head_size * heads * config.layers)),
        positions(keep(model.positions)),
        final_norm(keep(model.final_norm)) {
    const int width = config.width, first = first_head * head_size, own = heads * head_size;
    embedding = some_outputs(model.embedding, {0}, config.vocabulary);
    for (const ladder::gpt2::Layer& layer : model.layers) {
      layers.push_back({keep(layer.attention_norm), keep(layer.mlp_norm),
                        some_outputs(layer.qkv, {first, width + first, 2 * width + first}, own),
                        some_inputs(layer.project, first, own),
                        some_outputs(layer.expand, {4 * first}, 4 * own),
                        some_inputs(layer.contract, 4 * first, 4 * own)});
    }
  }

 private:
  std::vector<ladder::DeviceBuffer<float>> vectors_;
  size_t halves_used_ = 0;

 public:
  const ladder::gpt2::Config config;
  const Share share;
  const int first_head, heads;
  ladder::DeviceBuffer<half> matrices;  // end to end: the bytes that every token must read
  const float* positions;
  Norm final_norm;
  Linear embedding{};
  std::vector<Layer> layers;

 private:
  const float* keep(const std::vector<float>& values) {
    return vectors_.emplace_back(values).data();
  }

  Norm keep(const ladder::gpt2::Norm& norm) {
    return {keep(norm.gain), keep(norm.bias), config.epsilon};
  }

  Linear keep(const std::vector<half>& weights, const std::vector<float>& bias) {
    half* place = matrices.data() + halves_used_;
    halves_used_ += weights.size();
    CUDA_CHECK(
        cudaMemcpy(place, weights.data(), weights.size() * sizeof(half), cudaMemcpyHostToDevice));
    return {place, keep(bias), static_cast<int>(bias.size()),
            static_cast<int>(weights.size() / bias.size())};
  }

  // `count` whole rows from each start. Their results are complete, and need no other rank.
  Linear some_outputs(const ladder::gpt2::Linear& whole, const std::vector<int>& starts,
                      int count) {
    std::vector<half> weights;
    std::vector<float> bias;
    for (const int start : starts) {
      const float* rows = &whole.weights[start * whole.inputs];
      weights.insert(weights.end(), rows, rows + count * whole.inputs);
      bias.insert(bias.end(), &whole.bias[start], &whole.bias[start] + count);
    }
    return keep(weights, bias);
  }

  // A piece of every row. The ranks' results must be added up, so only one of them has the bias.
  Linear some_inputs(const ladder::gpt2::Linear& whole, int start, int count) {
    std::vector<half> weights;
    for (int output = 0; output < whole.outputs; ++output) {
      const float* piece = &whole.weights[output * whole.inputs + start];
      weights.insert(weights.end(), piece, piece + count);
    }
    return keep(weights, share.rank == 0 ? whole.bias : std::vector<float>(whole.outputs));
  }
};
