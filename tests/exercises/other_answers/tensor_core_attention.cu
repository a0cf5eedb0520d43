// WMMA, with one warp a block, and the scores and sums in shared memory.
#include <cuda_fp16.h>
#include <mma.h>

#include <cmath>

namespace wmma = nvcuda::wmma;

struct alignas(32) Tiles {
  half q[16][128], k[16][128], v[16][128], weights[16][16];
  float scores[16][16], sums[16][128];
};

__device__ void fetch(half (*tile)[128], const half* head, int first, int tokens) {
  for (int i = 8 * threadIdx.x; i < 16 * 128; i += 256) {
    *reinterpret_cast<uint4*>(&tile[i / 128][i % 128]) =
        *reinterpret_cast<const uint4*>(head + min(first + i / 128, tokens - 1) * 128 + i % 128);
  }
}

__global__ void attend(const half* q, const half* k, const half* v, half* out, int tokens) {
  __shared__ Tiles tiles;
  const size_t head = size_t(blockIdx.y) * tokens * 128;
  const int first = 16 * blockIdx.x, row = threadIdx.x / 2, side = threadIdx.x % 2;
  fetch(tiles.q, q + head, first, tokens);
  for (int i = side; i < 128; i += 2) tiles.sums[row][i] = 0;

  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> keys;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> values;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> product;
  float peak = -INFINITY, total = 0;
  for (int start = 0; start <= first; start += 16) {
    fetch(tiles.k, k + head, start, tokens);
    fetch(tiles.v, v + head, start, tokens);
    __syncthreads();
    wmma::fill_fragment(product, 0.0f);
    for (int i = 0; i < 128; i += 16) {
      wmma::load_matrix_sync(left, &tiles.q[0][i], 128);
      wmma::load_matrix_sync(keys, &tiles.k[0][i], 128);
      wmma::mma_sync(product, left, keys, product);
    }
    wmma::store_matrix_sync(&tiles.scores[0][0], product, 16, wmma::mem_row_major);
    __syncthreads();

    const auto score = [&](int key) {
      return start + key > first + row ? -INFINITY : tiles.scores[row][key] / sqrtf(128);
    };
    float top = peak;
    for (int key = 0; key < 16; ++key) top = fmaxf(top, score(key));
    const float shrink = expf(peak - top);
    peak = top;
    total *= shrink;
    for (int key = side; key < 16; key += 2) {
      const float weight = expf(score(key) - top);
      total += weight;
      tiles.weights[row][key] = __float2half(weight);
    }
    for (int i = side; i < 128; i += 2) tiles.sums[row][i] *= shrink;
    __syncthreads();

    wmma::load_matrix_sync(left, &tiles.weights[0][0], 16);
    for (int i = 0; i < 128; i += 16) {
      wmma::load_matrix_sync(values, &tiles.v[0][i], 128);
      wmma::load_matrix_sync(product, &tiles.sums[0][i], 128, wmma::mem_row_major);
      wmma::mma_sync(product, left, values, product);
      wmma::store_matrix_sync(&tiles.sums[0][i], product, 128, wmma::mem_row_major);
    }
    __syncthreads();
  }
  total += __shfl_xor_sync(~0u, total, 1);
  for (int i = side; i < 128 && first + row < tokens; i += 2) {
    out[head + (first + row) * 128 + i] = __float2half(tiles.sums[row][i] / total);
  }
}

void solve(const half* q, const half* k, const half* v, half* out, int heads, int tokens) {
  attend<<<dim3((tokens + 15) / 16, heads), 32>>>(q, k, v, out, tokens);
}
