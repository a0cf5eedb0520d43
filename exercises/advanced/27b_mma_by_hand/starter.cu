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

// Adds one slice to a warp's 64 x 64 sums, which start at (top, left) of the block's tile.
__device__ void multiply_slice(float (&sums)[4][8][4], const Stage& stage, int top, int left) {
  // TODO: for each 16 of k, load the fragments from the stage. Then one mma.sync adds the product
  // of a's 16 rows from top + 16 * i and b's 8 rows from left + 8 * j to sums[i][j].
}

// Writes a warp's 16 x 8 sums, which start at (top, left) of c.
__device__ void store_fragment(half* c, int n, int top, int left, const float* sums) {
  // TODO: round this lane's four sums to halves, and write them where they belong.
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
