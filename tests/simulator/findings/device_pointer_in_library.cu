// expect: device-pointer
// says: takes `result` for a pointer to host memory
#include <cublas_v2.h>

#include "../cases.cuh"

int main() {
  cublasHandle_t handle;
  cublasCreate(&handle);
  cublasSasum(handle, 4, zeros<float>(4), 1, zeros<float>(1));  // <- here
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  cublasSasum(handle, 4, zeros<float>(4), 1, zeros<float>(1));
}
