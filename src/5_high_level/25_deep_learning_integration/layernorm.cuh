// Layer normalisation of each row:
//
//   out[i] = (in[i] - mean) / sqrt(variance + epsilon) * gain[i] + bias[i]
//
// The variance is summed from deviations. The one-pass shortcut, mean(x^2) - mean(x)^2, subtracts
// two nearly equal numbers when the mean is large, and keeps only their rounding errors.
#pragma once

#include "rows.cuh"

constexpr float layernorm_epsilon = 1e-5f;  // keeps a constant row from dividing by zero

__device__ inline float square(float x) { return x * x; }

// Steps 1 and 2: a pass each for the mean, the variance and the result. An access moves n values.
template <int n>
__global__ void layernorm_three_passes(const __half* in, const __half* gain, const __half* bias,
                                       __half* out, int cols) {
  const __half* in_row = row_of_block(in, cols);

  float sum = 0;
  for (int index = threadIdx.x; index < cols / n; index += blockDim.x) {
    const Chunk<__half, n> chunk = load_chunk<n>(in_row, index);
    for (const __half value : chunk.values) sum += widen(value);
  }
  const float mean = block_sum(sum) / cols;

  float squares = 0;
  for (int index = threadIdx.x; index < cols / n; index += blockDim.x) {
    const Chunk<__half, n> chunk = load_chunk<n>(in_row, index);
    for (const __half value : chunk.values) squares += square(widen(value) - mean);
  }
  const float scale = rsqrtf(block_sum(squares) / cols + layernorm_epsilon);

  for (int index = threadIdx.x; index < cols / n; index += blockDim.x) {
    const Chunk<__half, n> gains = load_chunk<n>(gain, index), biases = load_chunk<n>(bias, index);
    Chunk<__half, n> chunk = load_chunk<n>(in_row, index);
    for (int i = 0; i < n; ++i) {
      const float normal = (widen(chunk.values[i]) - mean) * scale;
      chunk.values[i] = narrow<__half>(normal * widen(gains.values[i]) + widen(biases.values[i]));
    }
    store_chunk(row_of_block(out, cols), index, chunk);
  }
}

// Step 3: the same three passes, over registers. __restrict__ promises that the arrays do not
// overlap, so the compiler may start a load before an earlier store.
__global__ void __launch_bounds__(most_holding_threads)
    layernorm_in_registers(const __half* __restrict__ in, const __half* __restrict__ gain,
                           const __half* __restrict__ bias, __half* __restrict__ out, int cols) {
  constexpr int n = full_chunk<__half>;
  const int chunks = cols / n;
  float held[held_chunks][n];
  hold_row(row_of_block(in, cols), chunks, held);

  float sum = 0;
#pragma unroll
  for (int slot = 0; slot < held_chunks; ++slot) {
    float chunk_sum = 0;
    for (const float value : held[slot]) chunk_sum += value;
    if (held_index(slot) < chunks) sum += chunk_sum;
  }
  const float mean = block_sum(sum) / cols;

  float squares = 0;
#pragma unroll
  for (int slot = 0; slot < held_chunks; ++slot) {
    float chunk_squares = 0;
    for (float& value : held[slot]) {
      value -= mean;
      chunk_squares += value * value;
    }
    if (held_index(slot) < chunks) squares += chunk_squares;
  }
  const float scale = rsqrtf(block_sum(squares) / cols + layernorm_epsilon);

#pragma unroll
  for (int slot = 0; slot < held_chunks; ++slot) {
    const int index = held_index(slot);
    if (index >= chunks) break;
    const Chunk<__half, n> gains = load_chunk<n>(gain, index), biases = load_chunk<n>(bias, index);
    Chunk<__half, n> chunk;
    for (int i = 0; i < n; ++i) {
      const float normal = held[slot][i] * scale;
      chunk.values[i] = narrow<__half>(normal * widen(gains.values[i]) + widen(biases.values[i]));
    }
    store_chunk(row_of_block(out, cols), index, chunk);
  }
}
