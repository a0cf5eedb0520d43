// cuBLASLt's descriptors, over cuBLAS's product.

#include <cstring>

#include "cublasLt.h"
#include "libraries/blas.h"
#include "runtime/errors.h"

namespace cudasim::blas_lt {
namespace {

struct Operation {
  cublasComputeType_t compute;
  cublasOperation_t op_a = CUBLAS_OP_N, op_b = CUBLAS_OP_N;
};

struct Layout {
  cudaDataType type;
  int rows, columns, leading;
};

struct Preference {};

using Operations = LibraryHandles<Operation>;
using Layouts = LibraryHandles<Layout>;
using Preferences = LibraryHandles<Preference>;

cublasStatus_t valid_if(bool condition) {
  return condition ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

// Every attribute that is followed here is a 32-bit number.
bool read_attribute(const void* value, size_t bytes, int& number) {
  if (!value || bytes != sizeof number) return false;
  std::memcpy(&number, value, bytes);
  return true;
}

// The layout as the product sees it.
Layout after(cublasOperation_t op, Layout layout) {
  if (op != CUBLAS_OP_N) std::swap(layout.rows, layout.columns);
  return layout;
}

bool sizes_agree(cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a_layout,
                 cublasLtMatrixLayout_t b_layout, cublasLtMatrixLayout_t d_layout) {
  const auto how = Operations::find(operation);
  const auto a = Layouts::find(a_layout), b = Layouts::find(b_layout), d = Layouts::find(d_layout);
  if (!how || !a || !b || !d) return false;
  const Layout left = after(how->op_a, *a), right = after(how->op_b, *b);
  return left.rows == d->rows && left.columns == right.rows && right.columns == d->columns;
}

}  // namespace
}  // namespace cudasim::blas_lt

namespace lt = cudasim::blas_lt;

// As in the real library, a cuBLAS handle may stand for one of cuBLASLt's.
cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return lt::valid_if(cudasim::LibraryHandles<cudasim::BlasSettings>::create(handle));
}
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return cublasDestroy(reinterpret_cast<cublasHandle_t>(handle));
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* operation,
                                        cublasComputeType_t compute, cudaDataType) {
  return lt::valid_if(lt::Operations::create(operation, {compute}));
}
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t operation) {
  return lt::valid_if(lt::Operations::destroy(operation));
}
cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t operation,
                                              cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, size_t bytes) {
  const bool is_a = attribute == CUBLASLT_MATMUL_DESC_TRANSA;
  if (!is_a && attribute != CUBLASLT_MATMUL_DESC_TRANSB) {
    cudasim::unsupported("cuBLASLt's epilogues");
  }
  int op = 0;
  return lt::valid_if(lt::read_attribute(value, bytes, op) &&
                      lt::Operations::set(operation,
                                          is_a ? &lt::Operation::op_a : &lt::Operation::op_b,
                                          cublasOperation_t(op)));
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t leading) {
  return lt::valid_if(lt::Layouts::create(layout, {type, int(rows), int(columns), int(leading)}));
}
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  return lt::valid_if(lt::Layouts::destroy(layout));
}
cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t,
                                                cublasLtMatrixLayoutAttribute_t, const void*,
                                                size_t) {
  cudasim::unsupported("cuBLASLt's batches and orders");
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return lt::valid_if(lt::Preferences::create(preference));
}
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  return lt::valid_if(lt::Preferences::destroy(preference));
}
// The one algorithm here needs no workspace and splits no sum, so it suits every preference.
cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t,
                                                    const void* value, size_t) {
  return lt::valid_if(value && lt::Preferences::find(preference));
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int most,
                                              cublasLtMatmulHeuristicResult_t* results,
                                              int* count) {
  const bool is_valid = most > 0 && results && count && lt::Preferences::find(preference) &&
                        lt::sizes_agree(operation, a, b, d);
  if (is_valid) *results = {}, *count = 1;
  return lt::valid_if(is_valid);
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* c, cublasLtMatrixLayout_t, void* d,
                              cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t*, void*,
                              size_t, cudaStream_t stream) {
  if (!lt::sizes_agree(operation, a_layout, b_layout, d_layout)) {
    cudasim::explain_refusal("cublasLtMatmul does nothing: its layouts do not make a product.");
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  if (c && c != d) cudasim::unsupported("cublasLtMatmul with a C apart from its D");
  const lt::Operation how = *lt::Operations::find(operation);
  const lt::Layout left = *lt::Layouts::find(a_layout), right = *lt::Layouts::find(b_layout),
                   out = *lt::Layouts::find(d_layout);
  auto* const blas = reinterpret_cast<cublasHandle_t>(handle);
  cudaStream_t own_stream = nullptr;
  if (const cublasStatus_t status = cublasGetStream(blas, &own_stream)) return status;
  cublasSetStream(blas, stream);
  const cublasStatus_t status = cublasGemmEx(
      blas, how.op_a, how.op_b, out.rows, out.columns, lt::after(how.op_a, left).columns, alpha, a,
      left.type, left.leading, b, right.type, right.leading, beta, d, out.type, out.leading,
      how.compute, CUBLAS_GEMM_DEFAULT);
  cublasSetStream(blas, own_stream);
  return status;
}
