#include <cstddef>

__device__ float load_one(const float* matrix, int rows, int cols, int row, int col) {
  return row < rows && col < cols ? matrix[size_t(row) * cols + col] : 0;
}

// 256 threads with 8 x 8 sums each cover 128 x 128 of C, and walk along k in slices of 8.
__global__ void __launch_bounds__(256, 2)
    multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_slice[128][8];
  __shared__ float b_slice[8][128];
  const int tile_row = blockIdx.y * 128, tile_col = blockIdx.x * 128;
  const int thread = threadIdx.x;
  const int y = thread / 16, x = thread % 16;  // its sums start here, and lie 16 apart

  float sums[8][8] = {};
  for (int start = 0; start < k; start += 8) {
#pragma unroll
    for (int turn = 0; turn < 4; ++turn) {
      const int i = turn * 256 + thread;
      a_slice[i / 8][i % 8] = load_one(a, m, k, tile_row + i / 8, start + i % 8);
      b_slice[i / 128][i % 128] = load_one(b, k, n, start + i / 128, tile_col + i % 128);
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      float a_column[8], b_row[8];
      for (int row = 0; row < 8; ++row) a_column[row] = a_slice[y + 16 * row][i];
      for (int col = 0; col < 8; ++col) b_row[col] = b_slice[i][x + 16 * col];
      for (int col = 0; col < 8; ++col) {
        for (int row = 0; row < 8; ++row) sums[row][col] += a_column[row] * b_row[col];
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int row = 0; row < 8; ++row) {
#pragma unroll
    for (int col = 0; col < 8; ++col) {
      const int c_row = tile_row + y + 16 * row;
      const int c_col = tile_col + x + 16 * col;
      if (c_row < m && c_col < n) c[size_t(c_row) * n + c_col] = sums[row][col];
    }
  }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 grid((n + 127) / 128, (m + 127) / 128);
  multiply<<<grid, 256>>>(a, b, c, m, n, k);
}
