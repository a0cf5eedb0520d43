// Softmax of each row:
//
//   out[i] = exp(in[i] - peak) / sum of exp(in[j] - peak)
//
// Any `peak` gives the same quotient. With the row's maximum, no exponential exceeds 1.
#pragma once

#include <cfloat>

#include "rows.cuh"

// Where the search for a maximum starts. Zero would be wrong for a row of negative values. With
// -inf, a masked value would give exp(-inf - -inf), which is NaN.
template <class Real>
__device__ Real lowest_finite() {
  return static_cast<Real>(std::is_same_v<Real, double> ? -DBL_MAX : -FLT_MAX);
}

// The hardware's 2^x, which is far finer than a 16-bit result can show. __expf is the same, but
// spends three more instructions on results below 1e-38. Lesson 26 explains `asm`.
__device__ inline float exponential(float x) {
  constexpr float log2_of_e = 1.44269504f;
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x * log2_of_e));
  return power;
}
__device__ inline double exponential(double x) { return exp(x); }

// A row that is masked everywhere sums to zero, and comes out as zeros.
template <class Real>
__device__ Real inverse_or_zero(Real sum) {
  return sum == 0 ? 0 : 1 / sum;
}

// Step 1: the definition. It reads the row for its maximum, for its sum and for the result.
template <class T>
__global__ void softmax_three_passes(const T* in, T* out, int cols) {
  using Real = Wide<T>;
  const T* in_row = row_of_block(in, cols);
  T* out_row = row_of_block(out, cols);

  Real peak = lowest_finite<Real>();
  for (int i = threadIdx.x; i < cols; i += blockDim.x) peak = max(peak, widen(in_row[i]));
  peak = block_max(peak);

  Real sum = 0;
  for (int i = threadIdx.x; i < cols; i += blockDim.x) sum += exponential(widen(in_row[i]) - peak);
  const Real scale = inverse_or_zero(block_sum(sum));

  for (int i = threadIdx.x; i < cols; i += blockDim.x) {
    out_row[i] = narrow<T>(exponential(widen(in_row[i]) - peak) * scale);
  }
}

// Steps 2 and 3: one pass finds both maximum and sum. Each thread sums against the highest value it
// has met so far, and rescales the sum when it meets a higher one. An access moves n values.
template <class T, int n>
__global__ void softmax_online(const T* in, T* out, int cols) {
  using Real = Wide<T>;
  const T* in_row = row_of_block(in, cols);

  Real own_peak = lowest_finite<Real>(), sum = 0;
  for (int index = threadIdx.x; index < cols / n; index += blockDim.x) {
    const Chunk<T, n> chunk = load_chunk<n>(in_row, index);
    const Real old_peak = own_peak;
    for (const T value : chunk.values) own_peak = max(own_peak, widen(value));
    sum *= exponential(old_peak - own_peak);
    for (const T value : chunk.values) sum += exponential(widen(value) - own_peak);
  }
  // The same rescaling brings the threads' sums to a common peak.
  const Real peak = block_max(own_peak);
  const Real scale = inverse_or_zero(block_sum(sum * exponential(own_peak - peak)));

  for (int index = threadIdx.x; index < cols / n; index += blockDim.x) {
    Chunk<T, n> chunk = load_chunk<n>(in_row, index);
    for (T& value : chunk.values) value = narrow<T>(exponential(widen(value) - peak) * scale);
    store_chunk(row_of_block(out, cols), index, chunk);
  }
}

// Step 4: the row is read once and stays in registers, and so does each exponential.
template <class T>
__global__ void __launch_bounds__(most_holding_threads)
    softmax_in_registers(const T* in, T* out, int cols) {
  using Real = Wide<T>;
  constexpr int n = full_chunk<T>;
  const int chunks = cols / n;
  Real held[held_chunks][n];
  hold_row(row_of_block(in, cols), chunks, held);

  Real peak = lowest_finite<Real>();
#pragma unroll
  for (int slot = 0; slot < held_chunks; ++slot) {
    for (const Real value : held[slot]) peak = max(peak, value);  // a repeated chunk does no harm
  }
  peak = block_max(peak);

  Real sum = 0;
#pragma unroll
  for (int slot = 0; slot < held_chunks; ++slot) {
    Real chunk_sum = 0;
    for (Real& value : held[slot]) {
      value = exponential(value - peak);
      chunk_sum += value;
    }
    if (held_index(slot) < chunks) sum += chunk_sum;
  }
  const Real scale = inverse_or_zero(block_sum(sum));

#pragma unroll
  for (int slot = 0; slot < held_chunks; ++slot) {
    Chunk<T, n> chunk;
    for (int i = 0; i < n; ++i) chunk.values[i] = narrow<T>(held[slot][i] * scale);
    if (held_index(slot) < chunks) store_chunk(row_of_block(out, cols), held_index(slot), chunk);
  }
}
