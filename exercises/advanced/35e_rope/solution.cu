#include <cuda_fp16.h>

#include <cmath>
#include <cstddef>

// A block for each token. Thread i turns pair i of every head, all by the same angle.
__global__ void rotate(half* x, const int* positions, int heads) {
  const int token = blockIdx.x, i = threadIdx.x;
  const float angle = positions[token] * powf(10000, -i / 64.0f);
  float sine = 0, cosine = 0;
  sincosf(angle, &sine, &cosine);

  for (int head = 0; head < heads; ++head) {
    half* vector = x + (size_t(token) * heads + head) * 128;
    const float a = __half2float(vector[i]), b = __half2float(vector[i + 64]);
    vector[i] = __float2half(a * cosine - b * sine);
    vector[i + 64] = __float2half(a * sine + b * cosine);
  }
}

void solve(half* x, const int* positions, int tokens, int heads) {
  rotate<<<tokens, 64>>>(x, positions, heads);
}
