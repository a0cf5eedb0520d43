// The matrices that the lesson makes for itself. They differ in how long their rows are.
#pragma once

#include <algorithm>
#include <cmath>

#include "../../common/formats/matrix_market.hpp"
#include "../../common/random.hpp"

constexpr int stencil_points = 5;

// Poisson's equation on a grid: a row for each point, which links it to its four neighbours.
inline ladder::SparseMatrix poisson_matrix(int height, int width) {
  ladder::SparseMatrix matrix;
  matrix.rows = matrix.cols = height * width;
  const auto add = [&](int col, double value) {
    matrix.columns.push_back(col);
    matrix.values.push_back(value);
  };
  for (int point = 0; point < matrix.rows; ++point) {
    const int y = point / width, x = point % width;
    if (y > 0) add(point - width, -1);
    if (x > 0) add(point - 1, -1);
    add(point, 4);
    if (x + 1 < width) add(point + 1, -1);
    if (y + 1 < height) add(point + width, -1);
    matrix.row_starts.push_back(matrix.entries());
  }
  return matrix;
}

// Each row is a run of up to `longest` entries, somewhere along it. Some rows are empty.
inline ladder::SparseMatrix ragged_matrix(int rows, int cols, int longest) {
  ladder::SparseMatrix matrix;
  matrix.rows = rows;
  matrix.cols = cols;
  ladder::Random random(/*seed=*/3);
  for (int row = 0; row < rows; ++row) {
    const int length = row == 0 ? longest : random.integer(0, longest);
    const int first = random.integer(0, cols - length);
    for (int col = first; col < first + length; ++col) {
      matrix.columns.push_back(col);
      matrix.values.push_back(random.real(-1, 1));
    }
    matrix.row_starts.push_back(matrix.entries());
  }
  return matrix;
}

// Row lengths follow a power law, as the links of web pages do. The mean is about 16, many rows are
// empty, and a few are thousands of times the mean. Entries lie in a band along the diagonal, which
// is 1024 wide unless the row needs more.
inline ladder::SparseMatrix power_law_matrix(int rows) {
  ladder::SparseMatrix matrix;
  matrix.rows = matrix.cols = rows;
  ladder::Random random(/*seed=*/4);
  for (int row = 0; row < rows; ++row) {
    const double share_that_are_longer = 1 - random.real(0, 1);
    const int length =
        std::min<double>(8.3 * (std::pow(share_that_are_longer, -1 / 1.5) - 1), rows);
    const int gap = std::max(std::min(1024, rows) / std::max(length, 1), 1);
    const int first = std::clamp(row - gap * length / 2, 0, rows - gap * length);
    for (int i = 0; i < length; ++i) {
      matrix.columns.push_back(first + gap * i + random.integer(0, gap - 1));
      matrix.values.push_back(random.real(-1, 1));
    }
    matrix.row_starts.push_back(matrix.entries());
  }
  return matrix;
}
