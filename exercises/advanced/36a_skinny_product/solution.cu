#include <cuda_fp16.h>

#include <cstddef>
#include <cstdint>

// Two pairs each of a's upper and lower rows, and of b.
__device__ void mma(float (&sums)[4], uint2 upper, uint2 lower, uint2 b) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(b.x), "r"(b.y));
}

__device__ uint4 chunk(const half* matrix, int rows, int row, int col, int k) {
  return row < rows ? *reinterpret_cast<const uint4*>(matrix + size_t(row) * k + col) : uint4{};
}

// A block computes 16 x 16 of c, and its 8 warps take turns along k.
__global__ void multiply(const half* a, const half* b, half* c, int m, int n, int k) {
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, row = lane / 4,
            left = 16 * blockIdx.x;
  float sums[2][4] = {};
#pragma unroll 2
  for (int start = 32 * warp; start < k; start += 32 * 8) {
    const int col = start + lane % 4 * 8;
    const uint4 upper = chunk(a, m, row, col, k), lower = chunk(a, m, row + 8, col, k);
    for (int j = 0; j < 2; ++j) {
      const uint4 of_b = chunk(b, n, left + 8 * j + row, col, k);
      mma(sums[j], {upper.x, upper.y}, {lower.x, lower.y}, {of_b.x, of_b.y});
      mma(sums[j], {upper.z, upper.w}, {lower.z, lower.w}, {of_b.z, of_b.w});
    }
  }

  __shared__ float parts[8][2][4][32];
  for (int i = 0; i < 8; ++i) parts[warp][i / 4][i % 4][lane] = sums[i / 4][i % 4];
  __syncthreads();

  // Each warp finishes one of a lane's eight sums.
  const int j = warp / 4, e = warp % 4, c_row = row + e / 2 * 8;
  float total = 0;
  for (int other = 0; other < 8; ++other) total += parts[other][j][e][lane];
  if (c_row < m) c[c_row * n + left + 8 * j + lane % 4 * 2 + e % 2] = total;
}

void solve(const half* a, const half* b, half* c, int m, int n, int k) {
  multiply<<<n / 16, 256>>>(a, b, c, m, n, k);
}
