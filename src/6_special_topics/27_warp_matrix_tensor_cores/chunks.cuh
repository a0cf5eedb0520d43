// The large products read their operands in chunks of 16 bytes, the widest load that a thread has.
#pragma once

#include "matrix.cuh"

// The chunk that starts at (row, col). Outside the matrix it is zero, and adds nothing to the sums.
template <class In>
__device__ uint4 read_chunk(const Matrix<const In>& matrix, int row, int col) {
  return matrix.has(row, col) ? *reinterpret_cast<const uint4*>(matrix.at(row, col)) : uint4{};
}
