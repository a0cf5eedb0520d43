// 64 queries a block and 16 keys a tile. Sixteen lanes share a query, and pass weights by shuffles.
#include <cuda_fp16.h>

#include <cmath>

__global__ void __launch_bounds__(1024)
    attend(const half* q, const half* k, const half* v, half* out, int tokens) {
  __shared__ half queries[64][128];
  __shared__ float keys[16][129], values[16][128];
  const size_t head = size_t(blockIdx.y) * tokens * 128;
  const int part = threadIdx.x % 16, row = threadIdx.x / 16, query = 64 * blockIdx.x + row;
  const auto at = [&](int token, int i) { return head + min(token, tokens - 1) * 128 + i; };
  for (int i = part; i < 128; i += 16) queries[row][i] = q[at(query, i)];

  float sums[8] = {}, peak = -INFINITY, total = 0;
  for (int start = 0; start < min(tokens, query - row + 64); start += 16) {
    __syncthreads();
    for (int i = threadIdx.x; i < 16 * 128; i += 1024) {
      keys[i / 128][i % 128] = __half2float(k[at(start + i / 128, i % 128)]);
      values[i / 128][i % 128] = __half2float(v[at(start + i / 128, i % 128)]);
    }
    __syncthreads();
    if (start > query || query - row % 2 >= tokens) continue;  // alike for a warp's two queries

    float dot = 0;
    for (int i = 0; i < 128; ++i) dot += __half2float(queries[row][i]) * keys[part][i];
    const float score = start + part > query ? -INFINITY : dot / sqrtf(128);
    float top = fmaxf(peak, score);
    for (int step = 1; step < 16; step *= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, step));
    const float shrink = expf(peak - top), own = expf(score - top);
    peak = top;
    total *= shrink;
    for (float& sum : sums) sum *= shrink;
    for (int key = 0; key < 16; ++key) {
      const float weight = __shfl_sync(~0u, own, key, 16);
      total += weight;
      for (int i = 0; i < 8; ++i) sums[i] += weight * values[key][part + 16 * i];
    }
  }
  for (int i = 0; i < 8 && query < tokens; ++i)
    out[at(query, part + 16 * i)] = __float2half(sums[i] / total);
}

void solve(const half* q, const half* k, const half* v, half* out, int heads, int tokens) {
  attend<<<dim3((tokens + 63) / 64, heads), 1024>>>(q, k, v, out, tokens);
}
