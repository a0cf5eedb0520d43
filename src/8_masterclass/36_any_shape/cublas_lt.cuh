// The baseline. cuBLASLt suggests several kernels for a shape, and the fastest of them is kept.
#pragma once

#include <cublasLt.h>

#include <cstdint>
#include <vector>

#include "../../6_special_topics/27_warp_matrix_tensor_cores/matrix.cuh"
#include "../../common/cublas.cuh"
#include "../../common/sweep.cuh"

class CublasLtProduct {
 public:
  // cuBLASLt is column-major, so it is asked for transpose(c) = b * transpose(a). Its best
  // kernels want n and k to be multiples of 8, so it is given the padding too, which is zeros.
  explicit CublasLtProduct(const HalfProduct& product)
      : product_(product),
        a_(product.a.rows, product.a.pitch),
        b_(product.c.pitch, product.b.pitch),
        c_(product.c.rows, product.c.pitch) {
    CUBLAS_CHECK(cublasLtCreate(handle_.receive()));
    CUBLAS_CHECK(cublasLtMatmulDescCreate(operation_.receive(), CUBLAS_COMPUTE_32F, CUDA_R_32F));
    const cublasOperation_t transposed = CUBLAS_OP_T;
    CUBLAS_CHECK(cublasLtMatmulDescSetAttribute(operation_, CUBLASLT_MATMUL_DESC_TRANSA,
                                                &transposed, sizeof(transposed)));

    const std::vector<cublasLtMatmulHeuristicResult_t> suggested = suggestions();
    std::vector<ladder::Action> ways;
    for (const auto& suggestion : suggested) ways.push_back([&] { run(suggestion.algo); });
    best_ = suggested[ladder::fastest_of(ways)].algo;
  }

  void multiply() { run(best_); }

 private:
  struct Layout : ladder::Owner<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy> {
    Layout(int rows, int cols) {
      CUBLAS_CHECK(cublasLtMatrixLayoutCreate(receive(), CUDA_R_16F, cols, rows, cols));
    }
  };

  std::vector<cublasLtMatmulHeuristicResult_t> suggestions() const {
    ladder::Owner<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> preference;
    CUBLAS_CHECK(cublasLtMatmulPreferenceCreate(preference.receive()));
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      CUBLAS_CHECK(
          cublasLtMatmulPreferenceSetAttribute(preference, attribute, &value, sizeof(value)));
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t{workspace_.bytes()});
    // A split sum must be added in floats, as ours is.
    prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
           uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});

    std::vector<cublasLtMatmulHeuristicResult_t> results(16);
    int count = 0;
    CUBLAS_CHECK(cublasLtMatmulAlgoGetHeuristic(handle_, operation_, b_, a_, c_, c_, preference,
                                                int(results.size()), results.data(), &count));
    ladder::require(count > 0, "cuBLASLt has no kernel for this shape");
    results.resize(count);
    return results;
  }

  void run(const cublasLtMatmulAlgo_t& algorithm) {
    const float one = 1, zero = 0;
    CUBLAS_CHECK(cublasLtMatmul(handle_, operation_, &one, product_.b.data, b_, product_.a.data, a_,
                                &zero, product_.c.data, c_, product_.c.data, c_, &algorithm,
                                workspace_.data(), workspace_.bytes(), /*stream=*/nullptr));
  }

  HalfProduct product_;
  Layout a_, b_, c_;
  ladder::Owner<cublasLtHandle_t, cublasLtDestroy> handle_;
  ladder::Owner<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> operation_;
  ladder::DeviceBuffer<char> workspace_{size_t{64} << 20};
  cublasLtMatmulAlgo_t best_{};
};
