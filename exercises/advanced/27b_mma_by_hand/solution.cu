#include <cuda_fp16.h>

#include <cstdint>

// What a block needs for one slice, which is 64 of k. A row is 8 chunks, and a chunk is 8 halves.
struct Stage {
  uint4 a[128][8], b[128][8];
};

// The block copies one slice of 128 rows of a matrix, from row `top` on.
__device__ void copy_tile(uint4 (&tile)[128][8], const half* matrix, int k, int top, int slice) {
#pragma unroll
  for (int pass = 0; pass < 8; ++pass) {
    const int row = 16 * pass + threadIdx.x / 8, chunk = threadIdx.x % 8;
    const half* from = matrix + size_t(top + row) * k + 64 * slice + 8 * chunk;
    tile[row][chunk] = *reinterpret_cast<const uint4*>(from);
  }
}

// This lane's two halves of the 8 x 8 square that starts at that row and chunk.
__device__ uint32_t load_pair(const uint4 (&tile)[128][8], int row, int chunk) {
  const int lane = threadIdx.x % 32;
  return reinterpret_cast<const uint32_t*>(&tile[row + lane / 4][chunk])[lane % 4];
}

// sums += a * transpose(b), with a of 16 x 16, and b of 8 x 16 in two registers.
__device__ void mma_16x8x16(float (&sums)[4], const uint32_t (&a)[4], const uint32_t* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// Adds one slice to a warp's 64 x 64 sums, which start at (top, left) of the block's tile.
__device__ void multiply_slice(float (&sums)[4][8][4], const Stage& stage, int top, int left) {
#pragma unroll
  for (int chunk = 0; chunk < 8; chunk += 2) {
    uint32_t a[4][4], b[4][4];  // each b[i] is two fragments, of 8 rows each
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int a_row = top + 16 * i, b_row = left + 16 * i;
      a[i][0] = load_pair(stage.a, a_row, chunk);
      a[i][1] = load_pair(stage.a, a_row + 8, chunk);
      a[i][2] = load_pair(stage.a, a_row, chunk + 1);
      a[i][3] = load_pair(stage.a, a_row + 8, chunk + 1);
      b[i][0] = load_pair(stage.b, b_row, chunk);
      b[i][1] = load_pair(stage.b, b_row, chunk + 1);
      b[i][2] = load_pair(stage.b, b_row + 8, chunk);
      b[i][3] = load_pair(stage.b, b_row + 8, chunk + 1);
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
#pragma unroll
      for (int j = 0; j < 8; ++j) mma_16x8x16(sums[i][j], a[i], &b[j / 2][j % 2 * 2]);
    }
  }
}

// Writes a warp's 16 x 8 sums, which start at (top, left) of c.
__device__ void store_fragment(half* c, int n, int top, int left, const float* sums) {
  const int lane = threadIdx.x % 32;
  half* upper = c + size_t(top + lane / 4) * n + left + lane % 4 * 2;
  half* lower = upper + size_t(8) * n;
  *reinterpret_cast<half2*>(upper) = __floats2half2_rn(sums[0], sums[1]);
  *reinterpret_cast<half2*>(lower) = __floats2half2_rn(sums[2], sums[3]);
}

// A block has 128 x 128 of c, and each of its four warps has 64 x 64 of that.
__global__ void __launch_bounds__(128)
    multiply(const half* a, const half* b, half* c, int n, int k) {
  __shared__ Stage stage;
  const int top = 128 * blockIdx.y, left = 128 * blockIdx.x;
  const int warp = threadIdx.x / 32, warp_top = warp / 2 * 64, warp_left = warp % 2 * 64;

  float sums[4][8][4] = {};  // 4 x 8 fragments of 16 x 8
  for (int slice = 0; slice < k / 64; ++slice) {
    copy_tile(stage.a, a, k, top, slice);
    copy_tile(stage.b, b, k, left, slice);
    __syncthreads();
    multiply_slice(sums, stage, warp_top, warp_left);
    __syncthreads();  // the next slice overwrites the stage
  }

#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      store_fragment(c, n, top + warp_top + 16 * i, left + warp_left + 8 * j, sums[i][j]);
    }
  }
}

void solve(const half* a, const half* b, half* c, int m, int n, int k) {
  multiply<<<dim3(n / 128, m / 128), 128>>>(a, b, c, n, k);
}
