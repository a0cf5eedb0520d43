#include <cuda_fp16.h>

#include <cmath>
#include <cstddef>

// Every lane gets the result.
__device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, distance);
  }
  return value;
}

__device__ float warp_max(float value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, distance));
  }
  return value;
}

// A block keeps 16 queries, one a warp, while tiles of 32 keys and values pass through.
__global__ void __launch_bounds__(512)
    attend(const half* q, const half* k, const half* v, half* out, int tokens) {
  __shared__ float q_tile[16][128], k_tile[32][129], v_tile[32][128], weights[16][32];
  const size_t head_start = size_t(blockIdx.x) * tokens;
  const int lane = threadIdx.x, row = threadIdx.y;
  const int first_query = 16 * blockIdx.y, query = first_query + row;
  const auto element = [&](const half* array, int token, int i) {
    return token < tokens ? __half2float(array[(head_start + token) * 128 + i]) : 0.0f;
  };
  for (int i = lane; i < 128; i += 32) q_tile[row][i] = element(q, query, i);

  float peak = -INFINITY, total = 0, sums[4] = {};  // sums[i] is element lane + 32 i
  for (int first_key = 0; first_key < tokens; first_key += 32) {
    for (int key = row; key < 32; key += 16) {
      for (int i = lane; i < 128; i += 32) {
        k_tile[key][i] = element(k, first_key + key, i);
        v_tile[key][i] = element(v, first_key + key, i);
      }
    }
    __syncthreads();

    // Score: a lane takes one key.
    float dot = 0;
    for (int i = 0; i < 128; ++i) dot += q_tile[row][i] * k_tile[lane][i];
    const float score = first_key + lane <= query ? dot * rsqrtf(128) : -INFINITY;

    // Soften: scores become weights, and the old sums shrink to match the new peak.
    const float new_peak = fmaxf(peak, warp_max(score));
    const float shrink = __expf(peak - new_peak), weight = __expf(score - new_peak);
    peak = new_peak;
    total = total * shrink + warp_sum(weight);
    for (int i = 0; i < 4; ++i) sums[i] *= shrink;
    weights[row][lane] = weight;
    __syncwarp();

    // Gather: a lane takes four elements of every value.
    for (int key = 0; key < 32; ++key) {
      const float share = weights[row][key];
      for (int i = 0; i < 4; ++i) sums[i] += share * v_tile[key][lane + 32 * i];
    }
    __syncthreads();  // every warp has left these tiles
  }

  if (query >= tokens) return;
  half* result = out + (head_start + query) * 128;
  for (int i = 0; i < 4; ++i) result[lane + 32 * i] = __float2half(sums[i] / total);
}

void solve(const half* q, const half* k, const half* v, half* out, int heads, int tokens) {
  attend<<<dim3(heads, (tokens + 15) / 16), dim3(32, 16)>>>(q, k, v, out, tokens);
}
