// BF16 products with FP32 sums, through cuBLASLt. The first product of each kind times the kernels
// that cuBLASLt suggests, as in lesson 36, and later ones use the fastest.
#pragma once

#include <cublasLt.h>

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "../../../common/cublas.cuh"
#include "../../../common/sweep.cuh"
#include "bf16.cuh"

namespace training {

// A row-major matrix, or its transpose.
struct Factor {
  const bf16* data;
  int stored_rows, stored_cols;
  bool is_transposed = false;

  Factor transposed() const { return {data, stored_rows, stored_cols, !is_transposed}; }
  int rows() const { return is_transposed ? stored_cols : stored_rows; }
  int cols() const { return is_transposed ? stored_rows : stored_cols; }
};

// What happens to a sum while it is still in a register. Any of these may be null.
struct Epilogue {
  const bf16* bias = nullptr;
  const bf16* residual = nullptr;  // added too; not the output itself, as tuning repeats a product
  bf16* before_gelu = nullptr;     // gets sum + bias, and the output then gets GELU of that
};

class Products {
 public:
  static constexpr size_t workspace_bytes = size_t{32} << 20;

  // Two streams must not share a workspace, so each has an object of its own.
  explicit Products(cudaStream_t stream) : stream_(stream) {
    CUBLAS_CHECK(cublasLtCreate(handle_.receive()));
  }

  // out = a * b, where Out is bf16 or float. cuBLASLt is column-major, and so sees every matrix as
  // its transpose: it is asked for transpose(out) = transpose(b) * transpose(a).
  template <class Out>
  void multiply(const Factor& a, const Factor& b, Out* out, const Epilogue& epilogue = {}) {
    const Operation operation(a, b, epilogue);
    const Layout a_layout(CUDA_R_16BF, a.stored_rows, a.stored_cols);
    const Layout b_layout(CUDA_R_16BF, b.stored_rows, b.stored_cols);
    const Layout out_layout(sizeof(Out) == 4 ? CUDA_R_32F : CUDA_R_16BF, a.rows(), b.cols());
    const float alpha = 1, beta = epilogue.residual ? 1 : 0;
    const void* added = epilogue.residual ? static_cast<const void*>(epilogue.residual) : out;
    const auto run = [&](const cublasLtMatmulAlgo_t& algorithm) {
      CUBLAS_CHECK(cublasLtMatmul(handle_, operation, &alpha, b.data, b_layout, a.data, a_layout,
                                  &beta, added, out_layout, out, out_layout, &algorithm,
                                  workspace_.data(), workspace_bytes, stream_));
    };

    const Kind kind{a.rows(),        a.cols(),    b.cols(),        a.is_transposed,
                    b.is_transposed, sizeof(Out), operation.ending};
    if (fastest_.count(kind) == 0) {
      const auto suggested = suggestions(operation, b_layout, a_layout, out_layout);
      std::vector<ladder::Action> ways;
      for (const auto& suggestion : suggested) ways.push_back([&] { run(suggestion.algo); });
      // A tiny product takes as long as its launch, whatever the kernel.
      const bool is_tiny = double(a.rows()) * a.cols() * b.cols() < (1 << 24);
      fastest_[kind] = suggested[is_tiny ? 0 : ladder::fastest_of(ways)].algo;
    }
    run(fastest_[kind]);
  }

 private:
  using Kind = std::tuple<int, int, int, bool, bool, size_t, cublasLtEpilogue_t>;

  struct Layout : ladder::Owner<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy> {
    Layout(cudaDataType type, int rows, int cols) {
      CUBLAS_CHECK(cublasLtMatrixLayoutCreate(receive(), type, cols, rows, cols));
    }
  };

  struct Operation : ladder::Owner<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> {
    Operation(const Factor& a, const Factor& b, const Epilogue& epilogue) {
      CUBLAS_CHECK(cublasLtMatmulDescCreate(receive(), CUBLAS_COMPUTE_32F, CUDA_R_32F));
      const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
        CUBLAS_CHECK(cublasLtMatmulDescSetAttribute(get(), attribute, &value, sizeof(value)));
      };
      set(CUBLASLT_MATMUL_DESC_TRANSA, b.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
      set(CUBLASLT_MATMUL_DESC_TRANSB, a.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
      if (epilogue.bias) {
        ending = CUBLASLT_EPILOGUE_BIAS;
        set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, static_cast<const void*>(epilogue.bias));
      }
      if (epilogue.before_gelu) {
        ending = CUBLASLT_EPILOGUE_GELU_AUX_BIAS;
        set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, static_cast<void*>(epilogue.before_gelu));
        set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t{b.cols()});
      }
      set(CUBLASLT_MATMUL_DESC_EPILOGUE, ending);
    }

    cublasLtEpilogue_t ending = CUBLASLT_EPILOGUE_DEFAULT;
  };

  std::vector<cublasLtMatmulHeuristicResult_t> suggestions(const Operation& operation,
                                                           const Layout& left, const Layout& right,
                                                           const Layout& out) const {
    ladder::Owner<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> preference;
    CUBLAS_CHECK(cublasLtMatmulPreferenceCreate(preference.receive()));
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      CUBLAS_CHECK(
          cublasLtMatmulPreferenceSetAttribute(preference, attribute, &value, sizeof(value)));
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t{workspace_bytes});
    // The parts of a split sum must be added as floats.
    prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
           uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    // A tensor starts at a multiple of 64 values, and cuBLASLt would count on 256 bytes.
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, uint32_t{128});

    std::vector<cublasLtMatmulHeuristicResult_t> results(8);
    int count = 0;
    CUBLAS_CHECK(cublasLtMatmulAlgoGetHeuristic(handle_, operation, left, right, out, out,
                                                preference, int(results.size()), results.data(),
                                                &count));
    ladder::require(count > 0, "cuBLASLt has no kernel for this product");
    results.resize(count);
    return results;
  }

  cudaStream_t stream_;
  ladder::Owner<cublasLtHandle_t, cublasLtDestroy> handle_;
  ladder::DeviceBuffer<char> workspace_{workspace_bytes};
  std::map<Kind, cublasLtMatmulAlgo_t> fastest_;
};

}  // namespace training
