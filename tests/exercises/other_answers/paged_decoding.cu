// One warp keeps all four queries in registers, and looks up the page for every token.
#include <cuda_fp16.h>

#include <cmath>

__global__ void decode(const half* q, const half* keys, const half* values, const int* page_table,
                       const int* lengths, half* out, int groups, int table_cols) {
  const int text = blockIdx.x / groups, own = blockIdx.x * 4 * 128 + 4 * threadIdx.x;
  float peak[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY}, total[4] = {}, sums[4][4] = {};
  float queries[4][4];
  for (int i = 0; i < 16; ++i) queries[i / 4][i % 4] = __half2float(q[own + i / 4 * 128 + i % 4]);
  for (int token = lengths[text] - 1; token >= 0; --token) {
    const size_t page = page_table[text * table_cols + token / 16];
    const size_t at =
        ((page * groups + blockIdx.x % groups) * 16 + token % 16) * 128 + 4 * threadIdx.x;
    float key[4], value[4];
    for (int i = 0; i < 4; ++i) {
      key[i] = __half2float(keys[at + i]);
      value[i] = __half2float(values[at + i]);
    }
    for (int head = 0; head < 4; ++head) {
      float score = 0;
      for (int i = 0; i < 4; ++i) score += queries[head][i] * key[i] / sqrtf(128);
      for (int step = 1; step < 32; step *= 2) score += __shfl_xor_sync(~0u, score, step);
      const float top = fmaxf(peak[head], score), shrink = expf(peak[head] - top);
      const float weight = expf(score - top);
      peak[head] = top;
      total[head] = total[head] * shrink + weight;
      for (int i = 0; i < 4; ++i) sums[head][i] = sums[head][i] * shrink + weight * value[i];
    }
  }
  for (int i = 0; i < 16; ++i)
    out[own + i / 4 * 128 + i % 4] = __float2half(sums[i / 4][i % 4] / total[i / 4]);
}

void solve(const half* q, const half* keys, const half* values, const int* page_table,
           const int* lengths, half* out, int texts, int groups, int table_cols) {
  decode<<<texts * groups, 32>>>(q, keys, values, page_table, lengths, out, groups, table_cols);
}
