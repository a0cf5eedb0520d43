// The simulator's stand-in for cuSPARSE.
#pragma once

#define CUSPARSEAPI
#define CUSPARSE_VERSION 12603

#include <stdint.h>

#include "cuComplex.h"
#include "cuda_runtime.h"

#define CUDASIM_CUSPARSE_STATUSES(X)                                           \
  X(CUSPARSE_STATUS_SUCCESS, 0, "success")                                     \
  X(CUSPARSE_STATUS_NOT_INITIALIZED, 1, "initialization error")                \
  X(CUSPARSE_STATUS_ALLOC_FAILED, 2, "out of memory")                          \
  X(CUSPARSE_STATUS_INVALID_VALUE, 3, "invalid value")                         \
  X(CUSPARSE_STATUS_ARCH_MISMATCH, 4, "architecture mismatch")                 \
  X(CUSPARSE_STATUS_MAPPING_ERROR, 5, "texture memory mapping error")          \
  X(CUSPARSE_STATUS_EXECUTION_FAILED, 6, "kernel launch failure")              \
  X(CUSPARSE_STATUS_INTERNAL_ERROR, 7, "internal error")                       \
  X(CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED, 8, "matrix type not supported") \
  X(CUSPARSE_STATUS_ZERO_PIVOT, 9, "zero pivot")                               \
  X(CUSPARSE_STATUS_NOT_SUPPORTED, 10, "operation not supported")              \
  X(CUSPARSE_STATUS_INSUFFICIENT_RESOURCES, 11, "insufficient resources")

#define CUDASIM_ENUMERATOR(name, value, text) name = value,
enum cusparseStatus_t { CUDASIM_CUSPARSE_STATUSES(CUDASIM_ENUMERATOR) };
#undef CUDASIM_ENUMERATOR

enum cusparsePointerMode_t { CUSPARSE_POINTER_MODE_HOST, CUSPARSE_POINTER_MODE_DEVICE };
enum cusparseIndexBase_t { CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_INDEX_BASE_ONE };
enum cusparseIndexType_t { CUSPARSE_INDEX_16U = 1, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_64I };
enum cusparseOrder_t { CUSPARSE_ORDER_COL = 1, CUSPARSE_ORDER_ROW };
enum cusparseOperation_t {
  CUSPARSE_OPERATION_NON_TRANSPOSE,
  CUSPARSE_OPERATION_TRANSPOSE,
  CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE
};
enum cusparseMatrixType_t {
  CUSPARSE_MATRIX_TYPE_GENERAL,
  CUSPARSE_MATRIX_TYPE_SYMMETRIC,
  CUSPARSE_MATRIX_TYPE_HERMITIAN,
  CUSPARSE_MATRIX_TYPE_TRIANGULAR
};
enum cusparseSpMVAlg_t {
  CUSPARSE_SPMV_ALG_DEFAULT,
  CUSPARSE_SPMV_COO_ALG1,
  CUSPARSE_SPMV_CSR_ALG1,
  CUSPARSE_SPMV_CSR_ALG2,
  CUSPARSE_SPMV_COO_ALG2
};
enum cusparseSpMMAlg_t {
  CUSPARSE_SPMM_ALG_DEFAULT,
  CUSPARSE_SPMM_COO_ALG1,
  CUSPARSE_SPMM_COO_ALG2,
  CUSPARSE_SPMM_COO_ALG3,
  CUSPARSE_SPMM_CSR_ALG1,
  CUSPARSE_SPMM_COO_ALG4,
  CUSPARSE_SPMM_CSR_ALG2,
  CUSPARSE_SPMM_CSR_ALG3 = 12
};

using cusparseHandle_t = struct cusparseContext*;
using cusparseMatDescr_t = struct cusparseMatDescr*;
using cusparseSpMatDescr_t = struct cusparseSpMatDescr*;
using cusparseDnVecDescr_t = struct cusparseDnVecDescr*;
using cusparseDnMatDescr_t = struct cusparseDnMatDescr*;
using cusparseConstSpMatDescr_t = const cusparseSpMatDescr*;
using cusparseConstDnVecDescr_t = const cusparseDnVecDescr*;
using cusparseConstDnMatDescr_t = const cusparseDnMatDescr*;

extern "C" {

const char* cusparseGetErrorName(cusparseStatus_t status);
const char* cusparseGetErrorString(cusparseStatus_t status);

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle);
cusparseStatus_t cusparseDestroy(cusparseHandle_t handle);
cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream);
cusparseStatus_t cusparseSetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t mode);

cusparseStatus_t cusparseCreateCoo(cusparseSpMatDescr_t* matrix, int64_t rows, int64_t columns,
                                   int64_t entries, void* row_indices, void* column_indices,
                                   void* values, cusparseIndexType_t index_type,
                                   cusparseIndexBase_t base, cudaDataType type);
cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t* matrix, int64_t rows, int64_t columns,
                                   int64_t entries, void* row_starts, void* column_indices,
                                   void* values, cusparseIndexType_t start_type,
                                   cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                   cudaDataType type);
cusparseStatus_t cusparseCreateCsc(cusparseSpMatDescr_t* matrix, int64_t rows, int64_t columns,
                                   int64_t entries, void* column_starts, void* row_indices,
                                   void* values, cusparseIndexType_t start_type,
                                   cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                   cudaDataType type);
cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix);

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t* vector, int64_t size, void* values,
                                     cudaDataType type);
cusparseStatus_t cusparseDnVecSetValues(cusparseDnVecDescr_t vector, void* values);
cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector);
cusparseStatus_t cusparseCreateDnMat(cusparseDnMatDescr_t* matrix, int64_t rows, int64_t columns,
                                     int64_t stride, void* values, cudaDataType type,
                                     cusparseOrder_t order);
cusparseStatus_t cusparseDnMatSetValues(cusparseDnMatDescr_t matrix, void* values);
cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t matrix);

#define CUDASIM_SPMV_PARAMETERS                                                                    \
  cusparseHandle_t handle, cusparseOperation_t op, const void *alpha, cusparseConstSpMatDescr_t a, \
      cusparseConstDnVecDescr_t x, const void *beta, cusparseDnVecDescr_t y, cudaDataType compute, \
      cusparseSpMVAlg_t
cusparseStatus_t cusparseSpMV_bufferSize(CUDASIM_SPMV_PARAMETERS, size_t* bytes);
cusparseStatus_t cusparseSpMV_preprocess(CUDASIM_SPMV_PARAMETERS, void* workspace);
cusparseStatus_t cusparseSpMV(CUDASIM_SPMV_PARAMETERS, void* workspace);

#define CUDASIM_SPMM_PARAMETERS                                                                   \
  cusparseHandle_t handle, cusparseOperation_t op_a, cusparseOperation_t op_b, const void *alpha, \
      cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b, const void *beta,                 \
      cusparseDnMatDescr_t c, cudaDataType compute, cusparseSpMMAlg_t
cusparseStatus_t cusparseSpMM_bufferSize(CUDASIM_SPMM_PARAMETERS, size_t* bytes);
cusparseStatus_t cusparseSpMM_preprocess(CUDASIM_SPMM_PARAMETERS, void* workspace);
cusparseStatus_t cusparseSpMM(CUDASIM_SPMM_PARAMETERS, void* workspace);

cusparseStatus_t cusparseXcoo2csr(cusparseHandle_t handle, const int* row_indices, int entries,
                                  int rows, int* row_starts, cusparseIndexBase_t base);
cusparseStatus_t cusparseXcsr2coo(cusparseHandle_t handle, const int* row_starts, int entries,
                                  int rows, int* row_indices, cusparseIndexBase_t base);

// Not defined: a call ends the program with status 77.
cusparseStatus_t cusparseCreateMatDescr(cusparseMatDescr_t* description);
cusparseStatus_t cusparseDestroyMatDescr(cusparseMatDescr_t description);
cusparseStatus_t cusparseSetMatType(cusparseMatDescr_t description, cusparseMatrixType_t type);
cusparseStatus_t cusparseSetMatIndexBase(cusparseMatDescr_t description, cusparseIndexBase_t base);

}  // extern "C"
