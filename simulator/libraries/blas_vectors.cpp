// cuBLAS's calls on vectors.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "libraries/blas.h"

namespace cudasim::blas {
namespace {

cublasStatus_t axpy(BlasCall call, int n, const void* alpha, const void* x, int incx, void* y,
                    int incy) {
  return call.run([factor = call.factor("alpha", alpha), from = call.vector("x", x, n, incx),
                   to = call.vector("y", y, n, incy)](LibraryWork& work) {
    work.accumulate(to, work.read(from), work.read(factor), 1);
  });
}

// The calls on a single vector take one that runs backwards for empty.
Strided only_vector(const BlasCall& call, const void* x, int n, int incx) {
  return call.vector("x", x, incx > 0 ? n : 0, incx);
}

cublasStatus_t scal(BlasCall call, int n, const void* alpha, void* x, int incx) {
  return call.run([factor = call.factor("alpha", alpha),
                   vector = only_vector(call, x, n, incx)](LibraryWork& work) {
    work.accumulate(vector, work.read(vector), work.read(factor), 0);
  });
}

cublasStatus_t copy(const BlasCall& call, int n, const void* x, int incx, void* y, int incy) {
  return call.run([from = call.vector("x", x, n, incx), to = call.vector("y", y, n, incy)](
                      LibraryWork& work) { work.write(to, work.read(from)); });
}

cublasStatus_t swap(const BlasCall& call, int n, void* x, int incx, void* y, int incy) {
  return call.run([first = call.vector("x", x, n, incx),
                   second = call.vector("y", y, n, incy)](LibraryWork& work) {
    const Numbers kept = work.read(first);
    work.write(first, work.read(second));
    work.write(second, kept);
  });
}

cublasStatus_t dot(const BlasCall& call, int n, const void* x, int incx, const void* y, int incy,
                   void* result) {
  const Strided first = call.vector("x", x, n, incx), second = call.vector("y", y, n, incy);
  return call.reduce(result, first.type, [=](LibraryWork& work) {
    const Numbers a = work.read(first), b = work.read(second);
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  });
}

using Summary = double (*)(const Numbers& magnitudes);

double length(const Numbers& all) {
  return std::accumulate(all.begin(), all.end(), 0.0,
                         [](double a, double b) { return std::hypot(a, b); });
}
double sum(const Numbers& all) { return std::accumulate(all.begin(), all.end(), 0.0); }

// Counted from 1, as in Fortran.
double place_of_largest(const Numbers& all) {
  return double(std::max_element(all.begin(), all.end()) - all.begin() + !all.empty());
}
double place_of_smallest(const Numbers& all) {
  return double(std::min_element(all.begin(), all.end()) - all.begin() + !all.empty());
}

cublasStatus_t summarize(const BlasCall& call, Summary summary, int n, const void* x, int incx,
                         void* result, cudaDataType type) {
  return call.reduce(result, type,
                     [summary, vector = only_vector(call, x, n, incx)](LibraryWork& work) {
                       Numbers magnitudes = work.read(vector);
                       for (double& number : magnitudes) number = std::abs(number);
                       return summary(magnitudes);
                     });
}

}  // namespace
}  // namespace cudasim::blas

#define CUDASIM_VECTOR_CALLS(S, s, T, type)                                                      \
  cublasStatus_t cublas##S##axpy(cublasHandle_t handle, int n, const T* alpha, const T* x,       \
                                 int incx, T* y, int incy) {                                     \
    return cudasim::blas::axpy({handle, __func__, type}, n, alpha, x, incx, y, incy);            \
  }                                                                                              \
  cublasStatus_t cublas##S##scal(cublasHandle_t handle, int n, const T* alpha, T* x, int incx) { \
    return cudasim::blas::scal({handle, __func__, type}, n, alpha, x, incx);                     \
  }                                                                                              \
  cublasStatus_t cublas##S##copy(cublasHandle_t handle, int n, const T* x, int incx, T* y,       \
                                 int incy) {                                                     \
    return cudasim::blas::copy({handle, __func__, type}, n, x, incx, y, incy);                   \
  }                                                                                              \
  cublasStatus_t cublas##S##swap(cublasHandle_t handle, int n, T* x, int incx, T* y, int incy) { \
    return cudasim::blas::swap({handle, __func__, type}, n, x, incx, y, incy);                   \
  }                                                                                              \
  cublasStatus_t cublas##S##dot(cublasHandle_t handle, int n, const T* x, int incx, const T* y,  \
                                int incy, T* result) {                                           \
    return cudasim::blas::dot({handle, __func__, type}, n, x, incx, y, incy, result);            \
  }                                                                                              \
  CUDASIM_SUMMARY(cublas##S##nrm2, length, T, type, T, type)                                     \
  CUDASIM_SUMMARY(cublas##S##asum, sum, T, type, T, type)                                        \
  CUDASIM_SUMMARY(cublasI##s##amax, place_of_largest, T, type, int, CUDA_R_32I)                  \
  CUDASIM_SUMMARY(cublasI##s##amin, place_of_smallest, T, type, int, CUDA_R_32I)
#define CUDASIM_SUMMARY(name, summary, T, type, Result, result_type)                              \
  cublasStatus_t name(cublasHandle_t handle, int n, const T* x, int incx, Result* result) {       \
    return cudasim::blas::summarize({handle, __func__, type}, cudasim::blas::summary, n, x, incx, \
                                    result, result_type);                                         \
  }
CUDASIM_VECTOR_CALLS(S, s, float, CUDA_R_32F)
CUDASIM_VECTOR_CALLS(D, d, double, CUDA_R_64F)
#undef CUDASIM_VECTOR_CALLS
#undef CUDASIM_SUMMARY
