// Attention for decode: one query a head, over the KV cache. With one query there is no tile to
// reuse, so the warps share out the keys.
#pragma once

#include <cmath>

#include "../arithmetic.cuh"
#include "dependent_launch.cuh"
#include "epilogues.cuh"
#include "weights.cuh"

constexpr int attention_threads = 256;

// A block takes one head's query through the cache. Eight lanes share a key, and each warp runs an
// online softmax of its own over `depth` keys a group at a time. The warps merge at the end.
// Only the newest key and value come from this token, so the others are fetched before the wait.
__device__ void attend_head(const StoreQkv& cache, int head, int last, half* out) {
  constexpr int lanes = head_size / 8, groups = attention_threads / lanes;
  constexpr int warps = attention_threads / 32, depth = 4;
  const int lane = threadIdx.x % lanes, group = threadIdx.x / lanes, warp = threadIdx.x / 32;
  const int start = head * head_size + 8 * lane;
  uint4 keys[depth] = {}, values[depth] = {};
  // Of the batch that starts at `first`, fetches the tokens in the range [from, to).
  const auto fetch = [&](int first, int from, int to) {
#pragma unroll
    for (int i = 0; i < depth; ++i) {
      const int token = first + i * groups + group, at = token * cache.width + start;
      if (token < from || token >= to) continue;
      keys[i] = *chunks_of(cache.keys + at), values[i] = *chunks_of(cache.values + at);
    }
  };
  const int fetched = min(last, depth * groups);
  fetch(0, 0, fetched);
  wait_for_earlier_kernels();
  const Octet query(*chunks_of(cache.queries + start));

  // Not infinity: a warp may get no key, and infinity minus infinity is NaN.
  float peak = -1e30f, total = 0, sums[8] = {};
  for (int first = 0; first <= last; first += depth * groups) {
    fetch(first, fetched, last + 1);
    float scores[depth], new_peak = peak;
#pragma unroll
    for (int i = 0; i < depth; ++i) {
      scores[i] = sum_over_lanes<lanes>(dot(query, Octet(keys[i]))) / sqrtf(head_size);
      if (first + i * groups + group > last) scores[i] = -INFINITY;
      new_peak = fmaxf(new_peak, scores[i]);
    }
    new_peak = fmaxf(new_peak, __shfl_xor_sync(all_lanes, new_peak, 8));
    new_peak = fmaxf(new_peak, __shfl_xor_sync(all_lanes, new_peak, 16));
    const float shrink = __expf(peak - new_peak);
    peak = new_peak;
    total *= shrink;
#pragma unroll
    for (float& sum : sums) sum *= shrink;
#pragma unroll
    for (int i = 0; i < depth; ++i) {
      const float weight = __expf(scores[i] - new_peak);
      const Octet value(values[i]);
      total += weight;
#pragma unroll
      for (int j = 0; j < 8; ++j) sums[j] += weight * value.values[j];
    }
  }

  __shared__ float warp_peak[warps], warp_total[warps], warp_sums[warps][head_size];
  const auto over_groups = [](float value) {
    value += __shfl_xor_sync(all_lanes, value, 8);
    return value + __shfl_xor_sync(all_lanes, value, 16);
  };
  total = over_groups(total);
  if (threadIdx.x % 32 == 0) warp_peak[warp] = peak, warp_total[warp] = total;
#pragma unroll
  for (int j = 0; j < 8; ++j) {
    const float sum = over_groups(sums[j]);
    if (threadIdx.x % 32 < lanes) warp_sums[warp][8 * lane + j] = sum;
  }
  __syncthreads();
  if (threadIdx.x >= head_size) return;
  for (const float other : warp_peak) peak = fmaxf(peak, other);
  float sum = total = 0;
#pragma unroll
  for (int w = 0; w < warps; ++w) {
    const float shrink = __expf(warp_peak[w] - peak);
    sum += shrink * warp_sums[w][threadIdx.x];
    total += shrink * warp_total[w];
  }
  out[threadIdx.x] = __float2half(sum / total);
}

// A block a head.
__global__ void __launch_bounds__(attention_threads, 1)
    attend_cached(StoreQkv cache, int* position, half* out) {
  let_next_kernel_start();
  attend_head(cache, blockIdx.x, *position, out + blockIdx.x * head_size);
}

constexpr int merged_outputs = 3;  // for each eight lanes of attend_and_project

// The product after attention is a sum over heads, so each head can add its own part to the state,
// which saves a launch. Several blocks repeat a head's attention and share its outputs. The price
// is that the order of the sum, and so its rounding, varies from run to run.
__global__ void __launch_bounds__(attention_threads, 1)
    attend_and_project(StoreQkv cache, int* position, Linear layer, float* state) {
  let_next_kernel_start();
  constexpr int lanes = head_size / 8, each = merged_outputs;
  static_assert(each <= lanes);
  const int heads = cache.width / head_size, head = blockIdx.x % heads, lane = threadIdx.x % lanes;
  const int first = (blockIdx.x / heads * attention_threads + threadIdx.x) / lanes * each;
  uint4 weights[each];
#pragma unroll
  for (int i = 0; i < each; ++i) {
    weights[i] = __ldcs(layer.row(min(first + i, layer.outputs - 1)) + head * lanes + lane);
  }
  const bool has_output = lane < each && first + lane < layer.outputs;
  const float bias = has_output && head == 0 ? layer.bias[first + lane] : 0;

  __shared__ __align__(16) half attended[head_size];
  attend_head(cache, head, *position, attended);
  __syncthreads();

  const Octet values(chunks_of(attended)[lane]);
  float result = 0;
#pragma unroll
  for (int i = 0; i < each; ++i) {
    const float sum = sum_over_lanes<lanes>(dot(Octet(weights[i]), values));
    if (lane == i) result = sum;
  }
  if (has_output) atomicAdd(&state[first + lane], result + bias);
}
