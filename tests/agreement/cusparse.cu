// cuSPARSE: one matrix in three formats, with either base of its indices, times dense operands.

#include <cusparse.h>

#include "library_data.cuh"

using Ints = std::vector<int>;
using Floats = std::vector<float>;
constexpr cusparseOperation_t as_is = CUSPARSE_OPERATION_NON_TRANSPOSE,
                              transposed = CUSPARSE_OPERATION_TRANSPOSE;
constexpr cusparseIndexType_t ints = CUSPARSE_INDEX_32I;
cusparseHandle_t handle;

// 1 0 2 0
// 0 0 0 0
// 0 3 4 5
constexpr int rows = 3, columns = 4, entries = 5;

// 2 a x + y, from a y of ones. Empty if cuSPARSE refuses.
Floats times_vector(cusparseSpMatDescr_t a, cusparseOperation_t op, const Floats& values,
                    int size) {
  const float alpha = 2, beta = 1;
  const OnDevice<float> x(values), y(Floats(size, 1));
  cusparseDnVecDescr_t in, out;
  EXPECT_SUCCESS(cusparseCreateDnVec(&in, values.size(), x, CUDA_R_32F));
  EXPECT_SUCCESS(cusparseCreateDnVec(&out, size, y, CUDA_R_32F));
  size_t bytes = 0;
  cusparseSpMV_bufferSize(handle, op, &alpha, a, in, &beta, out, CUDA_R_32F,
                          CUSPARSE_SPMV_ALG_DEFAULT, &bytes);
  const OnDevice<char> workspace(bytes + 1);
  const cusparseStatus_t status = cusparseSpMV(handle, op, &alpha, a, in, &beta, out, CUDA_R_32F,
                                               CUSPARSE_SPMV_ALG_DEFAULT, workspace);
  EXPECT_SUCCESS(cusparseDestroyDnVec(in));
  EXPECT_SUCCESS(cusparseDestroyDnVec(out));
  return status == CUSPARSE_STATUS_SUCCESS ? y.download() : Floats{};
}

// a b, for a b of two columns.
Floats times_matrix(cusparseSpMatDescr_t a, const Floats& values, cusparseOrder_t order) {
  const float alpha = 1, beta = 0;
  const bool by_rows = order == CUSPARSE_ORDER_ROW;
  const OnDevice<float> b(values), c(2 * rows);
  cusparseDnMatDescr_t in, out;
  EXPECT_SUCCESS(cusparseCreateDnMat(&in, columns, 2, by_rows ? 2 : columns, b, CUDA_R_32F, order));
  EXPECT_SUCCESS(cusparseCreateDnMat(&out, rows, 2, by_rows ? 2 : rows, c, CUDA_R_32F, order));
  size_t bytes = 0;
  EXPECT_SUCCESS(cusparseSpMM_bufferSize(handle, as_is, as_is, &alpha, a, in, &beta, out,
                                         CUDA_R_32F, CUSPARSE_SPMM_ALG_DEFAULT, &bytes));
  const OnDevice<char> workspace(bytes + 1);
  EXPECT_SUCCESS(cusparseSpMM(handle, as_is, as_is, &alpha, a, in, &beta, out, CUDA_R_32F,
                              CUSPARSE_SPMM_ALG_DEFAULT, workspace));
  EXPECT_SUCCESS(cusparseDestroyDnMat(in));
  EXPECT_SUCCESS(cusparseDestroyDnMat(out));
  return c.download();
}

void with_base(cusparseIndexBase_t base) {
  const auto based = [&](Ints indices) {
    for (int& index : indices) index += base;
    return indices;
  };
  const OnDevice<int> row_of(based({0, 0, 2, 2, 2})), column_of(based({0, 2, 1, 2, 3}));
  const OnDevice<int> row_starts(rows + 1), expanded(entries);
  EXPECT_SUCCESS(cusparseXcoo2csr(handle, row_of, entries, rows, row_starts, base));
  EXPECT(row_starts.download() == based({0, 2, 2, 5}));
  EXPECT_SUCCESS(cusparseXcsr2coo(handle, row_starts, entries, rows, expanded, base));
  EXPECT(expanded.download() == row_of.download());

  const OnDevice<int> column_starts(based({0, 1, 2, 4, 5})), row_by_columns(based({0, 2, 0, 2, 2}));
  const OnDevice<float> values(Floats{1, 2, 3, 4, 5}), values_by_columns(Floats{1, 3, 2, 4, 5});
  cusparseSpMatDescr_t forms[3];
  EXPECT_SUCCESS(cusparseCreateCoo(&forms[0], rows, columns, entries, row_of, column_of, values,
                                   ints, base, CUDA_R_32F));
  EXPECT_SUCCESS(cusparseCreateCsr(&forms[1], rows, columns, entries, row_starts, column_of, values,
                                   ints, ints, base, CUDA_R_32F));
  EXPECT_SUCCESS(cusparseCreateCsc(&forms[2], rows, columns, entries, column_starts, row_by_columns,
                                   values_by_columns, ints, ints, base, CUDA_R_32F));
  for (const cusparseSpMatDescr_t a : forms) {
    EXPECT(times_vector(a, as_is, {1, 10, 100, 1000}, rows) == Floats{403, 1, 10861});
    EXPECT(times_vector(a, transposed, {1, 10, 100}, columns) == Floats{3, 601, 805, 1001});
    EXPECT(times_vector(a, as_is, {1, 10, 100}, columns).empty());
    EXPECT(times_matrix(a, {1, 2, 3, 4, 5, 6, 7, 8}, CUSPARSE_ORDER_ROW) ==
           Floats{11, 14, 0, 0, 64, 76});
    EXPECT(times_matrix(a, {1, 3, 5, 7, 2, 4, 6, 8}, CUSPARSE_ORDER_COL) ==
           Floats{11, 0, 64, 14, 0, 76});
    EXPECT_SUCCESS(cusparseDestroySpMat(a));
  }
}

int main() {
  require_gpu();
  EXPECT_SUCCESS(cusparseCreate(&handle));
  with_base(CUSPARSE_INDEX_BASE_ZERO);
  with_base(CUSPARSE_INDEX_BASE_ONE);
  EXPECT_SUCCESS(cusparseDestroy(handle));
  return exit_status();
}
