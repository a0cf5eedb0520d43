// FlashAttention in plain FP32, for heads of 128. Every later kernel has these three phases.
#pragma once

#include <cmath>

#include "../../../common/shape.hpp"
#include "../arithmetic.cuh"
#include "job.cuh"

// A block keeps 16 queries, one a warp, while tiles of 32 keys and values pass through.
__global__ void __launch_bounds__(512) attend_tiled(Attention job) {
  __shared__ float q[16][128], k[32][129], v[32][128], weights[16][32];
  const int lane = threadIdx.x, row = threadIdx.y, query = 16 * blockIdx.x + row;
  const int last_query = 16 * blockIdx.x + 15, stride = job.heads * 128;
  const size_t start = job.start(blockIdx.z, blockIdx.y, 128);
  const auto element = [&](const half* array, int token, int i) {
    return token < job.queries ? __half2float(array[start + token * stride + i]) : 0.0f;
  };
  for (int i = lane; i < 128; i += 32) q[row][i] = element(job.q, query, i);

  float peak = -INFINITY, total = 0, sums[4] = {};  // sums[i] is element lane + 32 i
  for (int first_key = 0; first_key <= last_query; first_key += 32) {
    for (int key = row; key < 32; key += 16) {
      for (int i = lane; i < 128; i += 32) {
        k[key][i] = element(job.k, first_key + key, i);
        v[key][i] = element(job.v, first_key + key, i);
      }
    }
    __syncthreads();

    // Phase 1, score: a lane takes one key.
    float score = 0;
    for (int i = 0; i < 128; ++i) score += q[row][i] * k[lane][i];
    score = first_key + lane <= query ? score * rsqrtf(128) : -INFINITY;

    // Phase 2, soften: scores become weights, and the old sums shrink to match the new peak.
    const float new_peak = fmaxf(peak, max_over_lanes(score));
    const float shrink = __expf(peak - new_peak), weight = __expf(score - new_peak);
    peak = new_peak;
    total = total * shrink + sum_over_lanes(weight);
    for (int i = 0; i < 4; ++i) sums[i] *= shrink;
    weights[row][lane] = weight;
    __syncwarp();

    // Phase 3, gather: a lane takes four elements of every value.
    for (int key = 0; key < 32; ++key) {
      for (int i = 0; i < 4; ++i) sums[i] += weights[row][key] * v[key][lane + 32 * i];
    }
    __syncthreads();  // every warp has left these tiles
  }

  if (query >= job.queries) return;
  for (int i = 0; i < 4; ++i) {
    job.out[start + query * stride + lane + 32 * i] = __float2half(sums[i] / total);
  }
}

inline void launch_tiled_attention(const Attention& job) {
  const dim3 grid(ladder::ceil_div(job.queries, 16), job.heads, job.batch);
  attend_tiled<<<grid, dim3(32, 16)>>>(job);
}
