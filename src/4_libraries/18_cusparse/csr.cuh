// A sparse matrix as kernels see it and as cuSPARSE does, and the check of its products.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "../../common/cusparse.cuh"
#include "../../common/formats/matrix_market.hpp"
#include "../../common/lesson.cuh"

using ladder::ceil_div;
using ladder::DeviceBuffer;
using ladder::format;
using ladder::SparseMatrix;

constexpr int block_threads = 256, warp_size = 32;

__device__ inline size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

// Compressed sparse rows: row r owns entries row_starts[r] up to row_starts[r + 1].
template <class Real>
struct Csr {
  size_t rows, entries;
  const int* row_starts;
  const int* columns;
  const Real* values;
};

// ---- cuSPARSE's generic API: describe the operands, ask for the workspace's size, multiply ------

template <class Real>
constexpr cudaDataType type_of = sizeof(Real) == sizeof(float) ? CUDA_R_32F : CUDA_R_64F;

constexpr cusparseOperation_t as_is = CUSPARSE_OPERATION_NON_TRANSPOSE;

template <class Real>
struct DeviceMatrix {
  explicit DeviceMatrix(const SparseMatrix& matrix)
      : rows(matrix.rows),
        cols(matrix.cols),
        row_starts(matrix.row_starts),
        columns(matrix.columns),
        values(std::vector<Real>(matrix.values.begin(), matrix.values.end())) {}

  ladder::SparseDescriptor describe_csr() {
    ladder::SparseDescriptor csr;
    CUSPARSE_CHECK(cusparseCreateCsr(csr.receive(), rows, cols, values.size(), row_starts.data(),
                                     columns.data(), values.data(), CUSPARSE_INDEX_32I,
                                     CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type_of<Real>));
    return csr;
  }

  // Sorted by row, COO has the same columns and values as CSR, so they share those arrays.
  ladder::SparseDescriptor describe_coo(DeviceBuffer<int>& entry_rows) {
    ladder::SparseDescriptor coo;
    CUSPARSE_CHECK(cusparseCreateCoo(coo.receive(), rows, cols, values.size(), entry_rows.data(),
                                     columns.data(), values.data(), CUSPARSE_INDEX_32I,
                                     CUSPARSE_INDEX_BASE_ZERO, type_of<Real>));
    return coo;
  }

  Csr<Real> for_kernels() const {
    return {rows, values.size(), row_starts.data(), columns.data(), values.data()};
  }
  size_t csr_bytes() const { return row_starts.bytes() + columns.bytes() + values.bytes(); }
  std::string size_text() const {
    return format("%zux%zu, %zu entries f%zu", rows, cols, values.size(), 8 * sizeof(Real));
  }

  size_t rows, cols;
  DeviceBuffer<int> row_starts, columns;
  DeviceBuffer<Real> values;
};

// Even a request for no workspace gets a valid address.
inline DeviceBuffer<char> workspace_of(size_t bytes) {
  DeviceBuffer<char> workspace(std::max<size_t>(bytes, 1));
  CUDA_CHECK(cudaMemset(workspace.data(), 0, workspace.bytes()));
  return workspace;
}

// y = alpha * A * x + beta * y, made ready once and then run at will. The calls are the same for
// every format: only A's descriptor differs.
template <class Real>
class LibrarySpmv {
 public:
  LibrarySpmv(cusparseHandle_t cusparse, ladder::SparseDescriptor a, DeviceBuffer<Real>& x,
              DeviceBuffer<Real>& y, cusparseSpMVAlg_t algorithm = CUSPARSE_SPMV_ALG_DEFAULT)
      : cusparse_(cusparse), algorithm_(algorithm), a_(std::move(a)) {
    CUSPARSE_CHECK(cusparseCreateDnVec(x_.receive(), x.size(), x.data(), type_of<Real>));
    CUSPARSE_CHECK(cusparseCreateDnVec(y_.receive(), y.size(), y.data(), type_of<Real>));
    size_t bytes = 0;
    CUSPARSE_CHECK(cusparseSpMV_bufferSize(cusparse_, as_is, &alpha_, a_, x_, &beta_, y_,
                                           type_of<Real>, algorithm_, &bytes));
    workspace_ = workspace_of(bytes);
  }

  // Shares out CSR's entries among blocks once, for all later products. CUDA 12.4 brought it.
  void preprocess() {
#if CUDART_VERSION >= 12040
    CUSPARSE_CHECK(cusparseSpMV_preprocess(cusparse_, as_is, &alpha_, a_, x_, &beta_, y_,
                                           type_of<Real>, algorithm_, workspace_.data()));
#endif
  }

  void multiply() {
    CUSPARSE_CHECK(cusparseSpMV(cusparse_, as_is, &alpha_, a_, x_, &beta_, y_, type_of<Real>,
                                algorithm_, workspace_.data()));
  }

 private:
  Real alpha_ = 1, beta_ = 0;
  cusparseHandle_t cusparse_;
  cusparseSpMVAlg_t algorithm_;
  ladder::SparseDescriptor a_;
  ladder::DenseVectorDescriptor x_, y_;
  DeviceBuffer<char> workspace_{1};
};

// ---- The reference ------------------------------------------------------------------------------

// Checks y = A x, where x and y have `width` columns. The rows of a real matrix can differ in scale
// by many powers of ten, so each gets a tolerance of its own.
template <class Real>
ladder::Check expect_product(DeviceBuffer<Real>& y, const SparseMatrix& a,
                             const std::vector<Real>& x, size_t width) {
  using Limits = std::numeric_limits<Real>;
  std::vector<double> expected(a.rows * width), tolerances(a.rows);
  for (size_t row = 0; row < tolerances.size(); ++row) {
    // Each term is at most its entry of A, as |x| <= 1. In a long row, roundings mostly cancel.
    const double terms = a.row_starts[row + 1] - a.row_starts[row];
    const double error = 2 * Limits::epsilon() * std::min(terms, 4 * std::sqrt(terms));
    for (int i = a.row_starts[row]; i < a.row_starts[row + 1]; ++i) {
      tolerances[row] += error * std::abs(a.values[i]) + Limits::min();
      for (size_t col = 0; col < width; ++col) {
        expected[row * width + col] += a.values[i] * x[a.columns[i] * width + col];
      }
    }
  }
  // The poison is a huge number: a NaN would survive if a library worked out 0 * y for beta = 0.
  const auto poison = [&y] { CUDA_CHECK(cudaMemset(y.data(), 0x7f, y.bytes())); };
  return {poison, [&y, width, expected = std::move(expected), tolerances = std::move(tolerances)] {
            const std::vector<Real> got = y.download();
            for (size_t i = 0; i < got.size(); ++i) {
              if (ladder::matches(got[i], expected[i], {tolerances[i / width], 0})) continue;
              return ladder::Verdict{
                  false, format("index %zu is %.17g, expected %.17g", i, got[i], expected[i])};
            }
            return ladder::Verdict{};
          }};
}
