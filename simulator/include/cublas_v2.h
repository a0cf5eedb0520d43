// The simulator's stand-in for cuBLAS.
#pragma once

#define CUBLAS_API_H_
#define CUBLAS_V2_H_
#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VERSION 130000

#include "cuComplex.h"
#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "cuda_runtime.h"

#define CUDASIM_CUBLAS_STATUSES(X)                                                   \
  X(CUBLAS_STATUS_SUCCESS, 0, "success")                                             \
  X(CUBLAS_STATUS_NOT_INITIALIZED, 1, "the library was not initialized")             \
  X(CUBLAS_STATUS_ALLOC_FAILED, 3, "the resource allocation failed")                 \
  X(CUBLAS_STATUS_INVALID_VALUE, 7,                                                  \
    "an unsupported value or parameter was passed to the function")                  \
  X(CUBLAS_STATUS_ARCH_MISMATCH, 8,                                                  \
    "the function requires an architectural feature absent from the device")         \
  X(CUBLAS_STATUS_MAPPING_ERROR, 11, "an access to GPU memory space failed")         \
  X(CUBLAS_STATUS_EXECUTION_FAILED, 13, "the function failed to launch on the GPU")  \
  X(CUBLAS_STATUS_INTERNAL_ERROR, 14, "an internal operation failed")                \
  X(CUBLAS_STATUS_NOT_SUPPORTED, 15, "the requested functionality is not supported") \
  X(CUBLAS_STATUS_LICENSE_ERROR, 16, "the license check failed")

#define CUDASIM_ENUMERATOR(name, value, text) name = value,
enum cublasStatus_t { CUDASIM_CUBLAS_STATUSES(CUDASIM_ENUMERATOR) };
#undef CUDASIM_ENUMERATOR

enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasFillMode_t { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL };
enum cublasDiagType_t { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT };
enum cublasSideMode_t { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };
enum cublasAtomicsMode_t { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED };
enum cublasGemmAlgo_t {
  CUBLAS_GEMM_DFALT = -1,
  CUBLAS_GEMM_DEFAULT = -1,
  CUBLAS_GEMM_ALGO0 = 0,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
  CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
};
enum cublasMath_t {
  CUBLAS_DEFAULT_MATH = 0,
  CUBLAS_TENSOR_OP_MATH = 1,
  CUBLAS_PEDANTIC_MATH = 2,
  CUBLAS_TF32_TENSOR_OP_MATH = 3,
  CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
};
enum cublasComputeType_t {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_16F_PEDANTIC = 65,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC = 69,
  CUBLAS_COMPUTE_64F = 70,
  CUBLAS_COMPUTE_64F_PEDANTIC = 71,
  CUBLAS_COMPUTE_32I = 72,
  CUBLAS_COMPUTE_32I_PEDANTIC = 73,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
};

using cublasDataType_t = cudaDataType;
using cublasHandle_t = struct cublasContext*;

extern "C" {

const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);

cublasStatus_t cublasCreate(cublasHandle_t* handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasGetVersion(cublasHandle_t handle, int* version);
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, size_t bytes);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode);
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode);
cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode);

cublasStatus_t cublasSetVector(int n, int element_bytes, const void* x, int incx, void* y,
                               int incy);
cublasStatus_t cublasGetVector(int n, int element_bytes, const void* x, int incx, void* y,
                               int incy);
cublasStatus_t cublasSetMatrix(int rows, int columns, int element_bytes, const void* a, int lda,
                               void* b, int ldb);
cublasStatus_t cublasGetMatrix(int rows, int columns, int element_bytes, const void* a, int lda,
                               void* b, int ldb);

// Each type has a letter in the names: cublasSgemm, cublasDgemm, cublasIsamax.
#define CUDASIM_CUBLAS_PRODUCTS(S, T)                                                             \
  cublasStatus_t cublas##S##gemm(                                                                 \
      cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, \
      const T* alpha, const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc);    \
  cublasStatus_t cublas##S##gemmStridedBatched(                                                   \
      cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, \
      const T* alpha, const T* a, int lda, long long stride_a, const T* b, int ldb,               \
      long long stride_b, const T* beta, T* c, int ldc, long long stride_c, int batch);           \
  cublasStatus_t cublas##S##gemmBatched(                                                          \
      cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, \
      const T* alpha, const T* const a[], int lda, const T* const b[], int ldb, const T* beta,    \
      T* const c[], int ldc, int batch);
#define CUDASIM_CUBLAS_OTHERS(S, s, T)                                                             \
  cublasStatus_t cublas##S##axpy(cublasHandle_t handle, int n, const T* alpha, const T* x,         \
                                 int incx, T* y, int incy);                                        \
  cublasStatus_t cublas##S##scal(cublasHandle_t handle, int n, const T* alpha, T* x, int incx);    \
  cublasStatus_t cublas##S##copy(cublasHandle_t handle, int n, const T* x, int incx, T* y,         \
                                 int incy);                                                        \
  cublasStatus_t cublas##S##swap(cublasHandle_t handle, int n, T* x, int incx, T* y, int incy);    \
  cublasStatus_t cublas##S##dot(cublasHandle_t handle, int n, const T* x, int incx, const T* y,    \
                                int incy, T* result);                                              \
  cublasStatus_t cublas##S##nrm2(cublasHandle_t handle, int n, const T* x, int incx, T* result);   \
  cublasStatus_t cublas##S##asum(cublasHandle_t handle, int n, const T* x, int incx, T* result);   \
  cublasStatus_t cublasI##s##amax(cublasHandle_t handle, int n, const T* x, int incx,              \
                                  int* result);                                                    \
  cublasStatus_t cublasI##s##amin(cublasHandle_t handle, int n, const T* x, int incx,              \
                                  int* result);                                                    \
  cublasStatus_t cublas##S##gemv(cublasHandle_t handle, cublasOperation_t op, int m, int n,        \
                                 const T* alpha, const T* a, int lda, const T* x, int incx,        \
                                 const T* beta, T* y, int incy);                                   \
  cublasStatus_t cublas##S##ger(cublasHandle_t handle, int m, int n, const T* alpha, const T* x,   \
                                int incx, const T* y, int incy, T* a, int lda);                    \
  cublasStatus_t cublas##S##geam(cublasHandle_t handle, cublasOperation_t op_a,                    \
                                 cublasOperation_t op_b, int m, int n, const T* alpha, const T* a, \
                                 int lda, const T* beta, const T* b, int ldb, T* c, int ldc);
CUDASIM_CUBLAS_PRODUCTS(H, __half)
CUDASIM_CUBLAS_PRODUCTS(S, float)
CUDASIM_CUBLAS_PRODUCTS(D, double)
CUDASIM_CUBLAS_OTHERS(S, s, float)
CUDASIM_CUBLAS_OTHERS(D, d, double)

cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                             int m, int n, int k, const float* alpha, const void* a,
                             cudaDataType a_type, int lda, const void* b, cudaDataType b_type,
                             int ldb, const float* beta, void* c, cudaDataType c_type, int ldc);
cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                            int m, int n, int k, const void* alpha, const void* a,
                            cudaDataType a_type, int lda, const void* b, cudaDataType b_type,
                            int ldb, const void* beta, void* c, cudaDataType c_type, int ldc,
                            cublasComputeType_t compute, cublasGemmAlgo_t algorithm);
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t op_a,
                                          cublasOperation_t op_b, int m, int n, int k,
                                          const void* alpha, const void* a, cudaDataType a_type,
                                          int lda, long long stride_a, const void* b,
                                          cudaDataType b_type, int ldb, long long stride_b,
                                          const void* beta, void* c, cudaDataType c_type, int ldc,
                                          long long stride_c, int batch,
                                          cublasComputeType_t compute, cublasGemmAlgo_t algorithm);

// Not defined: a call ends the program with status 77.
CUDASIM_CUBLAS_PRODUCTS(C, cuComplex)
CUDASIM_CUBLAS_PRODUCTS(Z, cuDoubleComplex)
#undef CUDASIM_CUBLAS_PRODUCTS
#undef CUDASIM_CUBLAS_OTHERS
using cublasMissingFunction = cublasStatus_t(cublasHandle_t, ...);
#define CUDASIM_COMPLEX_NAMES(name) cublasC##name, cublasZ##name
#define CUDASIM_ALL_NAMES(name) cublasS##name, cublasD##name, CUDASIM_COMPLEX_NAMES(name)
cublasMissingFunction CUDASIM_COMPLEX_NAMES(axpy), CUDASIM_COMPLEX_NAMES(scal),
    CUDASIM_COMPLEX_NAMES(copy), CUDASIM_COMPLEX_NAMES(dotc), CUDASIM_COMPLEX_NAMES(dotu),
    CUDASIM_COMPLEX_NAMES(gemv), CUDASIM_COMPLEX_NAMES(geam), CUDASIM_ALL_NAMES(rot),
    CUDASIM_ALL_NAMES(gbmv), CUDASIM_ALL_NAMES(symv), CUDASIM_ALL_NAMES(syr),
    CUDASIM_ALL_NAMES(trmv), CUDASIM_ALL_NAMES(trsv), CUDASIM_ALL_NAMES(dgmm),
    CUDASIM_ALL_NAMES(symm), CUDASIM_ALL_NAMES(syrk), CUDASIM_ALL_NAMES(trmm),
    CUDASIM_ALL_NAMES(trsm), CUDASIM_ALL_NAMES(getrfBatched), CUDASIM_ALL_NAMES(getriBatched),
    CUDASIM_ALL_NAMES(getrsBatched), cublasGemmBatchedEx, cublasAxpyEx, cublasDotEx, cublasNrm2Ex,
    cublasScalEx;
#undef CUDASIM_ALL_NAMES
#undef CUDASIM_COMPLEX_NAMES

}  // extern "C"

// The older form, which names the type of the sums by a cudaDataType.
inline cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t op_a,
                                   cublasOperation_t op_b, int m, int n, int k, const void* alpha,
                                   const void* a, cudaDataType a_type, int lda, const void* b,
                                   cudaDataType b_type, int ldb, const void* beta, void* c,
                                   cudaDataType c_type, int ldc, cudaDataType sums,
                                   cublasGemmAlgo_t algorithm) {
  const cublasComputeType_t compute = sums == CUDA_R_16F   ? CUBLAS_COMPUTE_16F
                                      : sums == CUDA_R_64F ? CUBLAS_COMPUTE_64F
                                      : sums == CUDA_R_32I ? CUBLAS_COMPUTE_32I
                                                           : CUBLAS_COMPUTE_32F;
  return cublasGemmEx(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
                      c_type, ldc, compute, algorithm);
}
