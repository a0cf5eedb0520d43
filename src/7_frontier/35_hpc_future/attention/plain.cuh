// Attention with no tiles: the yardstick, and what GPT-2's plain step runs.
#pragma once

#include <cmath>

#include "../../../common/shape.hpp"
#include "../arithmetic.cuh"
#include "job.cuh"

// A warp takes one query through the keys, one at a time, and a lane holds every 32nd element.
template <int size>
__global__ void attend_plain(Attention job) {
  const int query = blockIdx.x * blockDim.y + threadIdx.y, stride = job.heads * size;
  if (query >= job.queries) return;
  constexpr int each = size / 32;
  const size_t start = job.start(blockIdx.z, blockIdx.y, size) + threadIdx.x;
  // Minus infinity is a safe start here: every query sees key 0, so the first peak is finite.
  float q[each], sums[each] = {}, peak = -INFINITY, total = 0;
  for (int i = 0; i < each; ++i) q[i] = __half2float(job.q[start + query * stride + 32 * i]);

  for (int key = 0; key <= job.past + query; ++key) {
    const size_t at = start + key * stride;
    float product = 0;
    for (int i = 0; i < each; ++i) product += q[i] * __half2float(job.k[at + 32 * i]);
    const float score = sum_over_lanes(product) * rsqrtf(size), new_peak = fmaxf(peak, score);
    const float shrink = __expf(peak - new_peak), weight = __expf(score - new_peak);
    for (int i = 0; i < each; ++i) {
      sums[i] = sums[i] * shrink + weight * __half2float(job.v[at + 32 * i]);
    }
    total = total * shrink + weight;
    peak = new_peak;
  }
  for (int i = 0; i < each; ++i) {
    job.out[start + query * stride + 32 * i] = __float2half(sums[i] / total);
  }
}

template <int size>
void launch_plain_attention(const Attention& job, cudaStream_t stream = nullptr) {
  const dim3 block(32, 4), grid(ladder::ceil_div(job.queries, block.y), job.heads, job.batch);
  attend_plain<size><<<grid, block, 0, stream>>>(job);
}
