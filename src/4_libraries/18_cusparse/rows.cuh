// Part 1: a row for each thread or for each warp, against cuSPARSE.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "csr.cuh"

constexpr int dense_columns = 8;  // of the matrix that SpMM multiplies by

// Neighbouring threads read a row's length apart: near enough for short rows, but not for long.
template <class Real>
__global__ void spmv_thread_per_row(Csr<Real> a, const Real* x, Real* y) {
  const size_t row = thread_index();
  if (row >= a.rows) return;
  Real sum = 0;
  for (int i = a.row_starts[row]; i < a.row_starts[row + 1]; ++i) {
    sum += a.values[i] * x[a.columns[i]];
  }
  y[row] = sum;
}

// A warp reads 32 neighbouring entries at once. On a row of 5, that leaves 27 lanes idle.
template <class Real>
__global__ void spmv_warp_per_row(Csr<Real> a, const Real* x, Real* y) {
  const size_t row = thread_index() / warp_size;
  const unsigned lane = threadIdx.x % warp_size;
  if (row >= a.rows) return;  // a whole warp leaves, so every lane reaches the shuffles
  Real sum = 0;
  const unsigned end = a.row_starts[row + 1];
  for (unsigned i = a.row_starts[row] + lane; i < end; i += warp_size) {
    sum += a.values[i] * x[a.columns[i]];
  }
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  }
  if (lane == 0) y[row] = sum;
}

// X and Y are row-major. The threads of one row share each entry of A and read X side by side.
__global__ void spmm_thread_per_output(Csr<double> a, const double* x, double* y) {
  const size_t row = thread_index() / dense_columns, col = thread_index() % dense_columns;
  if (row >= a.rows) return;
  double sum = 0;
  for (int i = a.row_starts[row]; i < a.row_starts[row + 1]; ++i) {
    sum += a.values[i] * x[size_t{dense_columns} * a.columns[i] + col];
  }
  y[row * dense_columns + col] = sum;
}

template <class Real>
void row_steps(ladder::Experiment& spmv, Csr<Real> a, const Real* x, Real* y) {
  spmv.step("thread per row", [&] {
    spmv_thread_per_row<<<ceil_div(a.rows, block_threads), block_threads>>>(a, x, y);
  });
  spmv.step("warp per row", [&] {
    spmv_warp_per_row<<<ceil_div(a.rows, block_threads / warp_size), block_threads>>>(a, x, y);
  });
}

inline void compare_spmv(ladder::Lesson& lesson, cusparseHandle_t cusparse, const std::string& name,
                         const SparseMatrix& matrix, DeviceMatrix<double>& a,
                         DeviceBuffer<int>& entry_rows) {
  const auto values = ladder::random_reals<double>(matrix.cols, /*seed=*/1);
  DeviceBuffer<double> x(values), y(matrix.rows);
  LibrarySpmv<double> with_csr(cusparse, a.describe_csr(), x, y);
  LibrarySpmv<double> with_coo(cusparse, a.describe_coo(entry_rows), x, y);
  with_csr.preprocess();

  auto spmv = lesson.experiment("spmv_" + name, a.size_text(),
                                ladder::Work::bytes(a.csr_bytes() + x.bytes() + y.bytes()),
                                expect_product(y, matrix, values, 1));
  spmv.baseline("cusparseSpMV, CSR", [&] { with_csr.multiply(); });
  spmv.step("cusparseSpMV, COO", [&] { with_coo.multiply(); });
  row_steps(spmv, a.for_kernels(), x.data(), y.data());
}

// Several vectors at once: A is read once for all of them.
inline void compare_spmm(ladder::Lesson& lesson, cusparseHandle_t cusparse, const std::string& name,
                         const SparseMatrix& matrix, DeviceMatrix<double>& a) {
  const auto values = ladder::random_reals<double>(size_t{dense_columns} * matrix.cols, /*seed=*/2);
  DeviceBuffer<double> x(values), y(size_t{dense_columns} * matrix.rows);
  ladder::DenseMatrixDescriptor x_matrix, y_matrix;
  CUSPARSE_CHECK(cusparseCreateDnMat(x_matrix.receive(), matrix.cols, dense_columns,
                                     /*row stride*/ dense_columns, x.data(), CUDA_R_64F,
                                     CUSPARSE_ORDER_ROW));
  CUSPARSE_CHECK(cusparseCreateDnMat(y_matrix.receive(), matrix.rows, dense_columns, dense_columns,
                                     y.data(), CUDA_R_64F, CUSPARSE_ORDER_ROW));
  const ladder::SparseDescriptor csr = a.describe_csr();

  const double one = 1, zero = 0;
  constexpr cusparseSpMMAlg_t for_row_major = CUSPARSE_SPMM_CSR_ALG2;
  size_t bytes = 0;
  CUSPARSE_CHECK(cusparseSpMM_bufferSize(cusparse, as_is, as_is, &one, csr, x_matrix, &zero,
                                         y_matrix, CUDA_R_64F, for_row_major, &bytes));
  DeviceBuffer<char> workspace = workspace_of(bytes);

  auto spmm =
      lesson.experiment("spmm_" + name, a.size_text() + format(", %d vectors", dense_columns),
                        ladder::Work::bytes(a.csr_bytes() + x.bytes() + y.bytes()),
                        expect_product(y, matrix, values, dense_columns));
  spmm.baseline("cusparseSpMM, CSR", [&] {
    CUSPARSE_CHECK(cusparseSpMM(cusparse, as_is, as_is, &one, csr, x_matrix, &zero, y_matrix,
                                CUDA_R_64F, for_row_major, workspace.data()));
  });
  spmm.step("thread per output", [&] {
    spmm_thread_per_output<<<ceil_div(y.size(), block_threads), block_threads>>>(
        a.for_kernels(), x.data(), y.data());
  });
}

// The coordinate format, COO, spells out each entry's row.
inline std::vector<int> row_of_each_entry(const SparseMatrix& matrix) {
  std::vector<int> rows;
  rows.reserve(matrix.entries());
  for (int row = 0; row < matrix.rows; ++row) rows.resize(matrix.row_starts[row + 1], row);
  return rows;
}

inline void compare_products(ladder::Lesson& lesson, const std::string& name,
                             const SparseMatrix& matrix) {
  const ladder::Cusparse cusparse;
  DeviceMatrix<double> a(matrix);
  DeviceBuffer<int> entry_rows(row_of_each_entry(matrix));

  // Entries usually arrive as COO. Once they are sorted by row, one call makes CSR of them.
  lesson.section("The " + name + " matrix", [&] {
    DeviceBuffer<int> row_starts(a.rows + 1);
    CUSPARSE_CHECK(cusparseXcoo2csr(cusparse, entry_rows.data(), matrix.entries(), matrix.rows,
                                    row_starts.data(), CUSPARSE_INDEX_BASE_ZERO));
    lesson.check("COO's rows compress to CSR's row starts",
                 ladder::compare(row_starts.download(), matrix.row_starts));
  });
  compare_spmv(lesson, cusparse, name, matrix, a, entry_rows);
  compare_spmm(lesson, cusparse, name, matrix, a);
}
