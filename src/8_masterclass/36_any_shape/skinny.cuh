// A product with few rows uses each value of b only a few times, so staging b in shared memory
// gains nothing. Its fragments come straight from global memory, and a block's warps split k.
#pragma once

#include <cstdint>

#include "../../6_special_topics/27_warp_matrix_tensor_cores/instructions.cuh"
#include "../../6_special_topics/28_async_copy_pipeline/tiles.cuh"

// Four lanes read only 64 bytes of a row at a time, so the load has L2 fetch the whole line.
__device__ inline uint4 chunk_or_zeros(const Matrix<const half>& matrix, int row, int col) {
  uint4 chunk{};
  if (matrix.has(row, col)) {
    asm volatile("ld.global.nc.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(chunk.x), "=r"(chunk.y), "=r"(chunk.z), "=r"(chunk.w)
                 : "l"(matrix.at(row, col)));
  }
  return chunk;
}

// A block computes 16 x (8 * fragments) of c, with up to 16 warps.
template <int fragments>
__global__ void __launch_bounds__(512, 1) multiply_skinny(HalfProduct product) {
#if LADDER_TENSOR_CORES
  const int warp = threadIdx.x / 32, warps = blockDim.x / 32, lane = threadIdx.x % 32;
  const int across = tiles_in(product.c.cols, 8 * fragments);
  const int top = blockIdx.x / across * 16, left = blockIdx.x % across * 8 * fragments;

  // mma.sync wants a lane's values from scattered places along k. But a sum does not care in what
  // order k runs, so long as a and b agree. So a lane takes 8 neighbours, for two instructions.
  constexpr int batch = 2;  // chunks of each row that a lane has in flight
  float sums[fragments][4] = {};
  for (int k = 32 * batch * warp; k < product.a.cols; k += 32 * batch * warps) {
    uint4 upper[batch], lower[batch], b[batch][fragments];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const int col = k + 32 * i + 8 * (lane % 4);
#pragma unroll
      for (int j = 0; j < fragments; ++j) {
        b[i][j] = chunk_or_zeros(product.b, left + 8 * j + lane / 4, col);
      }
      upper[i] = chunk_or_zeros(product.a, top + lane / 4, col);
      lower[i] = chunk_or_zeros(product.a, top + 8 + lane / 4, col);
    }
#pragma unroll
    for (int i = 0; i < batch; ++i) {
#pragma unroll
      for (int j = 0; j < fragments; ++j) {
        const uint32_t of_b[] = {b[i][j].x, b[i][j].y, b[i][j].z, b[i][j].w};
        mma_16x8x16(sums[j], {upper[i].x, lower[i].x, upper[i].y, lower[i].y}, &of_b[0]);
        mma_16x8x16(sums[j], {upper[i].z, lower[i].z, upper[i].w, lower[i].w}, &of_b[2]);
      }
    }
  }

  // Split-K within a block: the parts meet in shared memory, and need no second kernel.
  __shared__ float4 parts[16][fragments][32];
#pragma unroll
  for (int j = 0; j < fragments; ++j) {
    parts[warp][j][lane] = {sums[j][0], sums[j][1], sums[j][2], sums[j][3]};
  }
  __syncthreads();
  for (int j = warp; j < fragments; j += warps) {
    float total[4] = {};
    for (int other = 0; other < warps; ++other) {
      const float4 part = parts[other][j][lane];
      total[0] += part.x, total[1] += part.y, total[2] += part.z, total[3] += part.w;
    }
    store_fragment(product.c, {top, left + 8 * j}, total);
  }
#endif
}

template <int fragments>
void launch_skinny(const HalfProduct& product, int warps) {
  const int tiles = tiles_in(product.c.rows, 16) * tiles_in(product.c.cols, 8 * fragments);
  multiply_skinny<fragments><<<tiles, 32 * warps>>>(product);
}
