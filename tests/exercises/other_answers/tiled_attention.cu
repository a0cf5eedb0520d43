// Eight queries a block, tiles of 16 halves, and the online softmax one key at a time.
#include <cuda_fp16.h>

#include <cmath>

__global__ void attend(const half* q, const half* k, const half* v, half* out, int tokens) {
  __shared__ half keys[16 * 128], values[16 * 128];
  const size_t head = size_t(blockIdx.y) * tokens * 128;
  const int query = 8 * blockIdx.x + threadIdx.x / 32, first = threadIdx.x % 32 * 4;
  float own[4] = {}, sums[4] = {}, peak = -INFINITY, total = 0;
  for (int i = 0; i < 4 && query < tokens; ++i)
    own[i] = __half2float(q[head + query * 128 + first + i]);

  for (int start = 0; start < tokens; start += 16) {
    const int count = min(16, tokens - start);
    __syncthreads();
    for (int i = threadIdx.x; i < count * 128; i += 256) {
      keys[i] = k[head + start * 128 + i];
      values[i] = v[head + start * 128 + i];
    }
    __syncthreads();
    for (int key = 0; key < count && start + key <= query; ++key) {
      float dot = 0;
      for (int i = 0; i < 4; ++i) dot += own[i] * __half2float(keys[key * 128 + first + i]);
      for (int step = 1; step < 32; step *= 2) dot += __shfl_xor_sync(~0u, dot, step);
      const float score = dot / sqrtf(128), top = fmaxf(peak, score);
      const float shrink = expf(peak - top), weight = expf(score - top);
      for (int i = 0; i < 4; ++i) {
        sums[i] = sums[i] * shrink + weight * __half2float(values[key * 128 + first + i]);
      }
      total = total * shrink + weight;
      peak = top;
    }
  }
  for (int i = 0; i < 4 && query < tokens; ++i)
    out[head + query * 128 + first + i] = __float2half(sums[i] / total);
}

void solve(const half* q, const half* k, const half* v, half* out, int heads, int tokens) {
  attend<<<dim3((tokens + 7) / 8, heads), 256>>>(q, k, v, out, tokens);
}
