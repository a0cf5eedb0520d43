#include <cstddef>

__device__ float load_one(const float* matrix, int rows, int cols, int row, int col) {
  return row < rows && col < cols ? matrix[size_t(row) * cols + col] : 0;
}

// A quad is four floats of a row, from a column that 4 divides. Those beyond an edge are 0.
__device__ float4 load_quad(const float* matrix, int rows, int cols, int row, int col) {
  if (cols % 4 != 0) {  // then most rows start at no multiple of 16 bytes
    return {load_one(matrix, rows, cols, row, col), load_one(matrix, rows, cols, row, col + 1),
            load_one(matrix, rows, cols, row, col + 2), load_one(matrix, rows, cols, row, col + 3)};
  }
  if (row >= rows || col >= cols) return {0, 0, 0, 0};
  return *reinterpret_cast<const float4*>(&matrix[size_t(row) * cols + col]);
}

// From shared memory into four registers.
__device__ void read_quad(float* values, const float* from) {
  const float4 quad = *reinterpret_cast<const float4*>(from);
  values[0] = quad.x, values[1] = quad.y, values[2] = quad.z, values[3] = quad.w;
}

// 256 threads with 8 x 8 sums each cover 128 x 128 of C, and walk along k in slices of 8.
__global__ void __launch_bounds__(256, 2)
    multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  // A's slices are transposed. Their spare words put rows 0 and 4 in different banks.
  __shared__ __align__(16) float a_slices[2][8][128 + 4];
  __shared__ __align__(16) float b_slices[2][8][128];
  const int tile_row = blockIdx.y * 128, tile_col = blockIdx.x * 128;
  const int thread = threadIdx.x;
  const int a_y = thread / 2, a_x = thread % 2 * 4;    // the quad that it fetches, of 128 x 8
  const int b_y = thread / 32, b_x = thread % 32 * 4;  // and of 8 x 128
  const int y = thread / 16 * 4, x = thread % 16 * 4;  // its sums are four 4 x 4 squares, 64 apart

  float sums[8][8] = {};
  float4 from_a = load_quad(a, m, k, tile_row + a_y, a_x);
  float4 from_b = load_quad(b, k, n, b_y, tile_col + b_x);
  for (int start = 0, buffer = 0; start < k; start += 8, buffer = 1 - buffer) {
    // A slow warp may still be reading the other buffer, but all left this one a barrier ago.
    a_slices[buffer][a_x + 0][a_y] = from_a.x;
    a_slices[buffer][a_x + 1][a_y] = from_a.y;
    a_slices[buffer][a_x + 2][a_y] = from_a.z;
    a_slices[buffer][a_x + 3][a_y] = from_a.w;
    *reinterpret_cast<float4*>(&b_slices[buffer][b_y][b_x]) = from_b;
    __syncthreads();

    // The next slices travel while these are multiplied.
    from_a = load_quad(a, m, k, tile_row + a_y, start + 8 + a_x);
    from_b = load_quad(b, k, n, start + 8 + b_y, tile_col + b_x);
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      float a_column[8], b_row[8];
      read_quad(&a_column[0], &a_slices[buffer][i][y]);
      read_quad(&a_column[4], &a_slices[buffer][i][y + 64]);
      read_quad(&b_row[0], &b_slices[buffer][i][x]);
      read_quad(&b_row[4], &b_slices[buffer][i][x + 64]);
      for (int col = 0; col < 8; ++col) {
        for (int row = 0; row < 8; ++row) sums[row][col] += a_column[row] * b_row[col];
      }
    }
  }

#pragma unroll
  for (int row = 0; row < 8; ++row) {
#pragma unroll
    for (int col = 0; col < 8; ++col) {
      const int c_row = tile_row + y + row / 4 * 64 + row % 4;
      const int c_col = tile_col + x + col / 4 * 64 + col % 4;
      if (c_row < m && c_col < n) c[size_t(c_row) * n + c_col] = sums[row][col];
    }
  }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 grid((n + 127) / 128, (m + 127) / 128);
  multiply<<<grid, 256>>>(a, b, c, m, n, k);
}
