// expect: out-of-bounds
// says: cublasSscal reads `x`, whose sizes take it from byte 0 to byte 20 of the 16-byte
// says: cusparseXcoo2csr finds 0 at index 0 of the row indices, where only 1 to 3 would do
// prints: cudaErrorIllegalAddress
// prints: cudaErrorIllegalAddress
// env: CUDASIM_DEVICES=2
#include <cublas_v2.h>
#include <cusparse.h>

#include "../cases.cuh"

int main() {
  const float two = 2;
  cublasHandle_t blas;
  cublasCreate(&blas);
  cublasSscal(blas, 2, &two, zeros<float>(4), 3);
  cublasSscal(blas, 3, &two, zeros<float>(4), 2);  // <- here
  puts(cudaGetErrorName(cudaDeviceSynchronize()));

  cudaSetDevice(1);
  cusparseHandle_t sparse;
  cusparseCreate(&sparse);
  cusparseXcoo2csr(sparse, zeros(2), 2, 3, zeros(4), CUSPARSE_INDEX_BASE_ONE);  // <- here
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
