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

// A block takes one group of one text, a warp one of its queries, and a lane every 32nd element.
__global__ void decode(const half* q, const half* keys, const half* values, const int* page_table,
                       const int* lengths, half* out, int groups, int table_cols) {
  __shared__ __align__(16) half k_page[16 * 128];
  __shared__ __align__(16) half v_page[16 * 128];
  const int text = blockIdx.x, group = blockIdx.y, length = lengths[text];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const size_t own = ((size_t(text) * groups + group) * 4 + warp) * 128 + lane;
  float query[4];
  for (int i = 0; i < 4; ++i) query[i] = __half2float(q[own + 32 * i]) * rsqrtf(128);

  float peak = -INFINITY, total = 0, sums[4] = {};
  for (int first = 0; first < length; first += 16) {
    const int page = page_table[text * table_cols + first / 16];
    const int used = min(16, length - first);
    const size_t start = (size_t(page) * groups + group) * 16 * 128;
    for (int i = 8 * threadIdx.x; i < used * 128; i += 8 * 128) {
      *reinterpret_cast<uint4*>(&k_page[i]) = *reinterpret_cast<const uint4*>(&keys[start + i]);
      *reinterpret_cast<uint4*>(&v_page[i]) = *reinterpret_cast<const uint4*>(&values[start + i]);
    }
    __syncthreads();

    for (int slot = 0; slot < used; ++slot) {
      const half *key = &k_page[slot * 128 + lane], *value = &v_page[slot * 128 + lane];
      float dot = 0;
      for (int i = 0; i < 4; ++i) dot += query[i] * __half2float(key[32 * i]);
      const float score = warp_sum(dot), new_peak = fmaxf(peak, score);
      const float shrink = __expf(peak - new_peak), weight = __expf(score - new_peak);
      peak = new_peak;
      total = total * shrink + weight;
      for (int i = 0; i < 4; ++i) sums[i] = sums[i] * shrink + weight * __half2float(value[32 * i]);
    }
    __syncthreads();  // every warp has left this page
  }
  for (int i = 0; i < 4; ++i) out[own + 32 * i] = __float2half(sums[i] / total);
}

void solve(const half* q, const half* keys, const half* values, const int* page_table,
           const int* lengths, half* out, int texts, int groups, int table_cols) {
  decode<<<dim3(texts, groups), 128>>>(q, keys, values, page_table, lengths, out, groups,
                                       table_cols);
}
