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

// scores = q * transpose(k) / sqrt(128). A block makes 16 x 16 of them.
__global__ void score(const half* q, const half* k, float* scores, int tokens) {
  __shared__ float q_tile[16][129], k_tile[16][129];
  const size_t head_start = size_t(blockIdx.z) * tokens;
  const int row = threadIdx.y, col = threadIdx.x;
  const int query = 16 * blockIdx.y + row, first_key = 16 * blockIdx.x;
  const auto element = [&](const half* array, int token, int i) {
    return token < tokens ? __half2float(array[(head_start + token) * 128 + i]) : 0.0f;
  };
  for (int i = col; i < 128; i += 16) {
    q_tile[row][i] = element(q, query, i);
    k_tile[row][i] = element(k, first_key + row, i);
  }
  __syncthreads();

  if (query >= tokens || first_key + col >= tokens) return;
  float dot = 0;
  for (int i = 0; i < 128; ++i) dot += q_tile[row][i] * k_tile[col][i];
  scores[(head_start + query) * tokens + first_key + col] = dot * rsqrtf(128);
}

// A warp turns one query's scores into weights, in place. The query sees keys 0 to `query`.
__global__ void soften(float* scores, int tokens) {
  const int lane = threadIdx.x, query = 4 * blockIdx.x + threadIdx.y;
  if (query >= tokens) return;
  float* row = scores + (size_t(blockIdx.y) * tokens + query) * tokens;

  float peak = -INFINITY;
  for (int key = lane; key <= query; key += 32) peak = fmaxf(peak, row[key]);
  peak = warp_max(peak);

  float total = 0;
  for (int key = lane; key <= query; key += 32) total += __expf(row[key] - peak);
  total = warp_sum(total);

  for (int key = lane; key <= query; key += 32) row[key] = __expf(row[key] - peak) / total;
}

// out = weights * v. A warp takes one query, and a lane every 32nd element of its result.
__global__ void gather(const float* weights, const half* v, half* out, int tokens) {
  const size_t head_start = size_t(blockIdx.y) * tokens;
  const int lane = threadIdx.x, query = 4 * blockIdx.x + threadIdx.y;
  if (query >= tokens) return;
  const float* row = weights + (head_start + query) * tokens;

  float sums[4] = {};
  for (int first_key = 0; first_key <= query; first_key += 32) {
    const float own = first_key + lane <= query ? row[first_key + lane] : 0;
    for (int key = first_key; key < first_key + 32 && key <= query; ++key) {
      const float weight = __shfl_sync(0xffffffff, own, key - first_key);
      const half* value = v + (head_start + key) * 128;
      for (int i = 0; i < 4; ++i) sums[i] += weight * __half2float(value[lane + 32 * i]);
    }
  }
  half* result = out + (head_start + query) * 128;
  for (int i = 0; i < 4; ++i) result[lane + 32 * i] = __float2half(sums[i]);
}

void solve(const half* q, const half* k, const half* v, half* out, int heads, int tokens) {
  float* scores = nullptr;
  cudaMalloc(&scores, sizeof(float) * heads * tokens * tokens);
  const int tiles = (tokens + 15) / 16;
  score<<<dim3(tiles, tiles, heads), dim3(16, 16)>>>(q, k, scores, tokens);
  const dim3 grid((tokens + 3) / 4, heads), four_warps(32, 4);
  soften<<<grid, four_warps>>>(scores, tokens);
  gather<<<grid, four_warps>>>(scores, v, out, tokens);
  cudaFree(scores);
}
