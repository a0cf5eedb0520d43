// A thread for each pair, with the fast functions.
#include <cuda_fp16.h>

__global__ void turn(half* x, const int* positions, int heads, int pairs) {
  const int pair = blockIdx.x * blockDim.x + threadIdx.x;
  if (pair >= pairs) return;
  const int i = pair % 64;
  const int position = positions[pair / 64 / heads];
  const float angle = position * exp2f(-log2f(10000) / 64 * i);
  half* first = x + pair / 64 * 128 + i;
  const float a = __half2float(first[0]), b = __half2float(first[64]);
  first[0] = __float2half(a * __cosf(angle) - b * __sinf(angle));
  first[64] = __float2half(b * __cosf(angle) + a * __sinf(angle));
}

void solve(half* x, const int* positions, int tokens, int heads) {
  const int pairs = tokens * heads * 64;
  turn<<<(pairs + 255) / 256, 256>>>(x, positions, heads, pairs);
}
