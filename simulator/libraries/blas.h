// What cuBLAS's calls share.
#pragma once

#include "cublas_v2.h"
#include "libraries/handles.h"
#include "libraries/work.h"

namespace cudasim {

struct BlasSettings {
  cudaStream_t stream = nullptr;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
};

// Describes and checks the arguments of one call, and then submits its work if all were good.
class BlasCall {
 public:
  BlasCall(cublasHandle_t handle, const char* name, cudaDataType type);

  void require(bool condition, const std::string& otherwise,
               cublasStatus_t status = CUBLAS_STATUS_INVALID_VALUE);

  Factor factor(const char* name, const void* pointer);

  // With a negative step it runs backwards, from its last element.
  Strided vector(const char* name, const void* data, int size, int step) const;

  // A column-major matrix, which has these sizes after `op`.
  Strided matrix(const char* name, const void* data, cublasOperation_t op, int rows, int columns,
                 int leading);

  cublasStatus_t run(std::function<void(LibraryWork&)> work) const;

  // For one number. In host pointer mode this waits for it.
  cublasStatus_t reduce(void* result, cudaDataType type,
                        const std::function<double(LibraryWork&)>& work) const;

 private:
  BlasSettings settings_;
  const char* name_;
  cudaDataType type_;
  cublasStatus_t status_ = CUBLAS_STATUS_SUCCESS;
};

}  // namespace cudasim
