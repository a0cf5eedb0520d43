// cuBLAS's handles, its copies, and the checks of its arguments.

#include "libraries/blas.h"

#include <algorithm>

namespace cudasim {
namespace {

using BlasHandles = LibraryHandles<BlasSettings>;

cublasStatus_t blas_status_of_handle(bool is_live) {
  return is_live ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

template <class Value>
cublasStatus_t get_blas_setting(cublasHandle_t handle, Value BlasSettings::* setting,
                                Value* value) {
  const auto settings = BlasHandles::find(handle);
  if (settings && !value) return CUBLAS_STATUS_INVALID_VALUE;
  if (settings) *value = (*settings).*setting;
  return blas_status_of_handle(settings != nullptr);
}

cublasStatus_t copy_blas_matrix(int rows, int columns, std::size_t size, const void* from,
                                int from_leading, void* to, int to_leading, cudaMemcpyKind kind) {
  if (rows < 0 || columns < 0 || int(size) <= 0 || from_leading <= 0 || to_leading <= 0)
    return CUBLAS_STATUS_INVALID_VALUE;
  const cudaError_t error =
      cudaMemcpy2D(to, to_leading * size, from, from_leading * size, rows * size, columns, kind);
  return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

}  // namespace

BlasCall::BlasCall(cublasHandle_t handle, const char* name, cudaDataType type)
    : name_(name), type_(type) {
  const auto settings = BlasHandles::find(handle);
  require(settings != nullptr, "its handle has been destroyed, or was never created.",
          CUBLAS_STATUS_NOT_INITIALIZED);
  if (settings) settings_ = *settings;
}

void BlasCall::require(bool condition, const std::string& otherwise, cublasStatus_t status) {
  if (condition || status_ != CUBLAS_STATUS_SUCCESS) return;
  explain_refusal(std::string(name_) + " does nothing: " + otherwise);
  status_ = status;
}

Factor BlasCall::factor(const char* name, const void* pointer) {
  require(pointer != nullptr, std::string(name) + " is a null pointer.");
  return {name, pointer, type_, !pointer || settings_.pointer_mode == CUBLAS_POINTER_MODE_DEVICE};
}

Strided BlasCall::vector(const char* name, const void* data, int size, int step) const {
  const Strided forwards{name, data, type_, std::max(size, 0), 1, step};
  return step < 0 ? forwards.moved_by((1 - forwards.rows) * step) : forwards;
}

Strided BlasCall::matrix(const char* name, const void* data, cublasOperation_t op, int rows,
                         int columns, int leading) {
  require(rows >= 0 && columns >= 0, "a size is negative.");
  if (op != CUBLAS_OP_N) std::swap(rows, columns);
  require(leading >= std::max(rows, 1),
          std::string("the leading dimension of ") + name + " is " + std::to_string(leading) +
              ", but its columns are " + std::to_string(rows) + " long. cuBLAS is column-major.");
  return Strided{name, data, type_, rows, columns, 1, leading}.transposed_if(op != CUBLAS_OP_N);
}

cublasStatus_t BlasCall::run(std::function<void(LibraryWork&)> work) const {
  if (status_ != CUBLAS_STATUS_SUCCESS) return status_;
  return submit_library_work(settings_.stream, name_, std::move(work))
             ? CUBLAS_STATUS_SUCCESS
             : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t BlasCall::reduce(void* result, cudaDataType type,
                                const std::function<double(LibraryWork&)>& work) const {
  if (!result) return CUBLAS_STATUS_INVALID_VALUE;
  const Strided place{"result", result, type, 1};
  if (settings_.pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
    return run([=](LibraryWork& device) { device.write(place, {work(device)}); });
  }
  const auto number = std::make_shared<double>();
  if (const cublasStatus_t status = run([=](LibraryWork& device) { *number = work(device); }))
    return status;
  if (cudaStreamSynchronize(settings_.stream) != cudaSuccess || !host_can_reach(place))
    return CUBLAS_STATUS_EXECUTION_FAILED;
  store_numbers(place, {*number});
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace cudasim

using namespace cudasim;

const char* cublasGetStatusName(cublasStatus_t status) {
#define CUDASIM_NAME(name, value, text) \
  if (status == (name)) return #name;
  CUDASIM_CUBLAS_STATUSES(CUDASIM_NAME)
#undef CUDASIM_NAME
  return "unrecognized status";
}

const char* cublasGetStatusString(cublasStatus_t status) {
#define CUDASIM_TEXT(name, value, text) \
  if (status == (name)) return text;
  CUDASIM_CUBLAS_STATUSES(CUDASIM_TEXT)
#undef CUDASIM_TEXT
  return "unrecognized status";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return blas_status_of_handle(BlasHandles::create(handle));
}
cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return blas_status_of_handle(BlasHandles::destroy(handle));
}

cublasStatus_t cublasGetVersion(cublasHandle_t, int* version) {
  if (!version) return CUBLAS_STATUS_INVALID_VALUE;
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void*, size_t) {
  return blas_status_of_handle(BlasHandles::find(handle) != nullptr);
}

#define CUDASIM_SETTING(Name, setting)                                                            \
  cublasStatus_t cublasSet##Name(cublasHandle_t handle, decltype(BlasSettings::setting) value) {  \
    return blas_status_of_handle(BlasHandles::set(handle, &BlasSettings::setting, value));        \
  }                                                                                               \
  cublasStatus_t cublasGet##Name(cublasHandle_t handle, decltype(BlasSettings::setting)* value) { \
    return get_blas_setting(handle, &BlasSettings::setting, value);                               \
  }
CUDASIM_SETTING(Stream, stream)
CUDASIM_SETTING(MathMode, math_mode)
CUDASIM_SETTING(PointerMode, pointer_mode)
CUDASIM_SETTING(AtomicsMode, atomics_mode)
#undef CUDASIM_SETTING

cublasStatus_t cublasSetMatrix(int rows, int columns, int element_bytes, const void* a, int lda,
                               void* b, int ldb) {
  return copy_blas_matrix(rows, columns, element_bytes, a, lda, b, ldb, cudaMemcpyHostToDevice);
}
cublasStatus_t cublasGetMatrix(int rows, int columns, int element_bytes, const void* a, int lda,
                               void* b, int ldb) {
  return copy_blas_matrix(rows, columns, element_bytes, a, lda, b, ldb, cudaMemcpyDeviceToHost);
}
cublasStatus_t cublasSetVector(int n, int element_bytes, const void* x, int incx, void* y,
                               int incy) {
  return cublasSetMatrix(1, n, element_bytes, x, incx, y, incy);
}
cublasStatus_t cublasGetVector(int n, int element_bytes, const void* x, int incx, void* y,
                               int incy) {
  return cublasGetMatrix(1, n, element_bytes, x, incx, y, incy);
}
