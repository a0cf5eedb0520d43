// A pass over any number of tokens, with one kernel for each operation.
#pragma once

#include <mma.h>

#include "../../../common/shape.hpp"
#include "../arithmetic.cuh"
#include "epilogues.cuh"
#include "weights.cuh"

// The text so far, on the GPU, so that no token has to visit the host.
struct Text {
  int* tokens;
  int* position;  // of the token that is being decoded
  Linear embedding;
  const float* position_embedding;

  // The whole block writes a token's first state.
  __device__ void embed(int token, int at, float* state) const {
    const int width = embedding.inputs;
    for (int i = threadIdx.x; i < width; i += blockDim.x) {
      state[i] =
          __half2float(embedding.weights[token * width + i]) + position_embedding[at * width + i];
    }
  }
};

// A block a token.
__global__ void embed_tokens(Text text, int first, float* state) {
  const int at = first + blockIdx.x;
  text.embed(text.tokens[at], at, state + blockIdx.x * text.embedding.inputs);
  if (blockIdx.x == 0 && threadIdx.x == 0) *text.position = first;
}

// A warp a token.
__global__ void normalise_rows(const float* state, Norm norm, half* out, int width) {
  const float* row = state + blockIdx.x * width;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < width; i += 32) sum += row[i];
  const float mean = sum_over_lanes(sum) / width;
  for (int i = threadIdx.x; i < width; i += 32) squares += (row[i] - mean) * (row[i] - mean);
  const float scale = rsqrtf(sum_over_lanes(squares) / width + norm.epsilon);
  for (int i = threadIdx.x; i < width; i += 32) {
    out[blockIdx.x * width + i] =
        __float2half((row[i] - mean) * scale * norm.gain[i] + norm.bias[i]);
  }
}

constexpr int plain_lanes = 8;

// A GEMV for each token, so every one reads all the weights for itself. Eight lanes share a row.
template <class Epilogue>
__global__ void gemv_plain(const half* in, Linear layer, int first, Epilogue finish) {
  const int row = blockIdx.y, column = blockIdx.x * blockDim.y + threadIdx.y;
  float sum = 0;
  if (column < layer.outputs) {
    for (int chunk = threadIdx.x; chunk < layer.inputs / 8; chunk += plain_lanes) {
      sum += dot(Octet(layer.row(column)[chunk]), Octet(chunks_of(in + row * layer.inputs)[chunk]));
    }
  }
  sum = sum_over_lanes<plain_lanes>(sum);
  if (column < layer.outputs && threadIdx.x == 0) {
    finish({row, first + row, column}, sum + layer.bias[column]);
  }
}

// The pass has `rows` tokens, of which the first is at position `first` in the text.
template <class Epilogue>
void launch_plain_gemv(const half* in, int first, int rows, const Linear& layer, Epilogue finish,
                       cudaStream_t stream = nullptr) {
  const dim3 block(plain_lanes, 16), grid(ladder::ceil_div(layer.outputs, block.y), rows);
  gemv_plain<<<grid, block, 0, stream>>>(in, layer, first, finish);
}

// Lesson 27's first WMMA kernel: a warp for 16 tokens by 16 outputs. `in` is padded to whole tiles.
template <class Epilogue>
__global__ void multiply_wmma([[maybe_unused]] const half* in, [[maybe_unused]] int rows,
                              [[maybe_unused]] Linear layer, [[maybe_unused]] Epilogue finish) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
  namespace wmma = nvcuda::wmma;
  const int top = 16 * blockIdx.y, left = 16 * blockIdx.x;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> tokens;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> weights;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, 0.0f);
  for (int k = 0; k < layer.inputs; k += 16) {
    wmma::load_matrix_sync(tokens, in + top * layer.inputs + k, layer.inputs);
    wmma::load_matrix_sync(weights, layer.weights + left * layer.inputs + k, layer.inputs);
    wmma::mma_sync(sums, tokens, weights, sums);
  }
  __shared__ __align__(32) float tile[16 * 16];
  wmma::store_matrix_sync(tile, sums, 16, wmma::mem_row_major);
  __syncwarp();
  for (int i = threadIdx.x; i < 16 * 16; i += 32) {
    const int row = top + i / 16, column = left + i % 16;
    if (row < rows) finish({row, row, column}, tile[i] + layer.bias[column]);
  }
#endif
}
