// A row-major matrix in global memory. Reads past an edge give zero, which adds nothing to a sum,
// and writes past an edge are dropped: that is all a kernel needs to handle any size.
#pragma once

#include <cstddef>

struct Matrix {
  float* data;
  int rows, cols;

  __device__ bool contains(int row, int col) const { return row < rows && col < cols; }
  __device__ float& at(int row, int col) const {
    return data[static_cast<size_t>(row) * cols + col];
  }

  __device__ float load(int row, int col) const { return contains(row, col) ? at(row, col) : 0.0f; }

  __device__ void store(int row, int col, float value) const {
    if (contains(row, col)) at(row, col) = value;
  }

  // A quad is four neighbours in a row, from a column that is a multiple of 4. If rows are whole
  // quads long, it is aligned for one 16-byte load, and lies wholly inside or wholly outside.
  __device__ float4 load_quad(int row, int col) const {
    if (cols % 4 != 0) {
      return make_float4(load(row, col), load(row, col + 1), load(row, col + 2),
                         load(row, col + 3));
    }
    return contains(row, col) ? *reinterpret_cast<const float4*>(&at(row, col))
                              : make_float4(0, 0, 0, 0);
  }
};

struct Position {
  int row, col;
};

// A block computes one tile of C. Tiles are numbered along grid.x, since grid.y ends at 65535.
inline int count_tiles(const Matrix& c, int tile_rows, int tile_cols) {
  return ((c.rows - 1) / tile_rows + 1) * ((c.cols - 1) / tile_cols + 1);
}

// Where this block's tile starts.
__device__ inline Position tile_of_block(const Matrix& c, int tile_rows, int tile_cols) {
  const int tiles_across = (c.cols - 1) / tile_cols + 1, tile = blockIdx.x;
  return {tile / tiles_across * tile_rows, tile % tiles_across * tile_cols};
}
