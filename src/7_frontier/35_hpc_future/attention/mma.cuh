// FlashAttention-2: tiled.cuh's three phases, with both products on mma.sync. For heads of 128.
#pragma once

#include <cmath>
#include <cstdint>

#include "../../../6_special_topics/27_warp_matrix_tensor_cores/instructions.cuh"
#include "../../../common/gpu.cuh"
#include "../arithmetic.cuh"
#include "instructions.cuh"
#include "job.cuh"

// The block copies `rows` tokens of one head, in chunks. Those from `rows_left` on become zeros.
__device__ inline void load_tokens(half (*tile)[136], int rows, const half* first_row, int stride,
                                   int rows_left) {
  for (int row = threadIdx.x / 16; row < rows; row += 8) {
    const int col = threadIdx.x % 16 * 8;
    uint4 chunk{};
    if (row < rows_left) chunk = *reinterpret_cast<const uint4*>(first_row + row * stride + col);
    *reinterpret_cast<uint4*>(&tile[row][col]) = chunk;
  }
}

// A block keeps 64 queries, 16 a warp, while tiles of 32 keys and values pass through. Element
// [j][2 r + c] of a lane's scores or sums is in row lane / 4 + 8 r, column 8 j + lane % 4 * 2 + c.
__global__ void __launch_bounds__(128) attend_mma([[maybe_unused]] Attention job) {
#if LADDER_TENSOR_CORES
  __shared__ __align__(16) half q[64][136], k[32][136], v[32][136];  // 128 and a spare chunk
  const int lane = threadIdx.x % 32, warp_row = threadIdx.x / 32 * 16;
  const int first_query = 64 * blockIdx.x, upper_query = first_query + warp_row + lane / 4;
  const int end = min(first_query + 64, job.queries), stride = job.heads * 128;
  const size_t start = job.start(blockIdx.z, blockIdx.y, 128);
  load_tokens(q, 64, job.q + start + first_query * stride, stride, end - first_query);

  float peak[2] = {-INFINITY, -INFINITY}, total[2] = {}, sums[16][4] = {};
  for (int first_key = 0; first_key < end; first_key += 32) {
    load_tokens(k, 32, job.k + start + first_key * stride, stride, end - first_key);
    load_tokens(v, 32, job.v + start + first_key * stride, stride, end - first_key);
    __syncthreads();

    // Phase 1, score: scores = q * transpose(k), which sums along the head.
    float scores[4][4] = {};
    for (int i = 0; i < 128; i += 16) {
      uint32_t a[4], b[4];
      load_matrices(a, &q[warp_row + lane % 16][i + lane / 16 * 8]);
      for (int j = 0; j < 4; j += 2) {
        load_matrices(b, &k[8 * j + lane / 16 * 8 + lane % 8][i + lane / 8 % 2 * 8]);
        mma_16x8x16(scores[j], a, b);
        mma_16x8x16(scores[j + 1], a, b + 2);
      }
    }  // a lane now has 16 scores

    // Phase 2, soften: a lane has a quarter of each of two rows.
    for (int r = 0; r < 2; ++r) {
      float new_peak = peak[r];
      for (int j = 0; j < 4; ++j) {
        for (int c = 0; c < 2; ++c) {
          const int key = first_key + 8 * j + lane % 4 * 2 + c;
          float& score = scores[j][2 * r + c];
          score = key <= upper_query + 8 * r ? score * rsqrtf(128) : -INFINITY;
          new_peak = fmaxf(new_peak, score);
        }
      }
      new_peak = max_over_lanes<4>(new_peak);
      const float shrink = __expf(peak[r] - new_peak);
      peak[r] = new_peak;
      total[r] *= shrink;
      for (int e = 2 * r; e < 2 * r + 2; ++e) {
        for (int j = 0; j < 16; ++j) sums[j][e] *= shrink;
        for (int j = 0; j < 4; ++j) {
          scores[j][e] = __expf(scores[j][e] - new_peak);
          total[r] += scores[j][e];
        }
      }
    }  // the scores are now weights

    // Phase 3, gather: sums += weights * v, which sums along the keys.
#pragma unroll
    for (int j = 0; j < 4; j += 2) {
      const float *left = scores[j], *right = scores[j + 1];
      const uint32_t a[4] = {pack_halves(left[0], left[1]), pack_halves(left[2], left[3]),
                             pack_halves(right[0], right[1]), pack_halves(right[2], right[3])};
#pragma unroll
      for (int i = 0; i < 16; i += 2) {
        uint32_t b[4];
        load_matrices_transposed(b, &v[8 * j + lane % 16][8 * i + lane / 16 * 8]);
        mma_16x8x16(sums[i], a, b);
        mma_16x8x16(sums[i + 1], a, b + 2);
      }
    }
    __syncthreads();  // every warp has left these tiles
  }

  // Only now do the four lanes of a row add up their totals.
  for (int r = 0; r < 2; ++r) {
    const float row_total = sum_over_lanes<4>(total[r]);
    const int query = upper_query + 8 * r;
    if (query >= end) continue;
    half2* pairs = reinterpret_cast<half2*>(job.out + start + query * stride) + lane % 4;
    for (int j = 0; j < 16; ++j) {
      pairs[4 * j] = __floats2half2_rn(sums[j][2 * r] / row_total, sums[j][2 * r + 1] / row_total);
    }
  }
#endif
}

inline void launch_mma_attention(const ladder::Gpu& gpu, const Attention& job) {
  gpu.require_sm(75, "mma.sync");
  const dim3 grid(ladder::ceil_div(job.queries, 64), job.heads, job.batch);
  attend_mma<<<grid, 128>>>(job);
}
