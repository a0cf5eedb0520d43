// A block holds a row of scores in shared memory, and never stores the weights.
#include <cuda_fp16.h>

#include <cmath>

__global__ void score(const half* q, const half* k, float* scores, int tokens) {
  const size_t row = blockIdx.x, query = row % tokens;
  for (size_t key = threadIdx.x; key <= query; key += blockDim.x) {
    const half* other = k + (row - query + key) * 128;
    float dot = 0;
    for (int i = 0; i < 128; ++i) dot += __half2float(q[row * 128 + i]) * __half2float(other[i]);
    scores[row * tokens + key] = dot / sqrtf(128);
  }
}

__global__ void finish(const float* scores, const half* v, half* out, int tokens) {
  extern __shared__ float held[];
  const size_t row = blockIdx.x, query = row % tokens;
  for (size_t key = threadIdx.x; key <= query; key += 128) held[key] = scores[row * tokens + key];
  __syncthreads();
  float peak = held[0], total = 0, sum = 0;
  for (size_t key = 1; key <= query; ++key) peak = fmaxf(peak, held[key]);
  for (size_t key = 0; key <= query; ++key) {
    const float weight = expf(held[key] - peak);
    total += weight;
    sum += weight * __half2float(v[(row - query + key) * 128 + threadIdx.x]);
  }
  out[row * 128 + threadIdx.x] = __float2half(sum / total);
}

void solve(const half* q, const half* k, const half* v, half* out, int heads, int tokens) {
  float* scores = nullptr;
  cudaMallocAsync(&scores, sizeof(float) * heads * tokens * tokens, nullptr);
  score<<<heads * tokens, 32>>>(q, k, scores, tokens);
  finish<<<heads * tokens, 128, tokens * sizeof(float)>>>(scores, v, out, tokens);
  cudaFreeAsync(scores, nullptr);
}
