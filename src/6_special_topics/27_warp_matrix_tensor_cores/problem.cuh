// The problem that the Tensor Core lessons solve: its data, its check and its cuBLAS baseline.
#pragma once

#include <cuda_fp16.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "../../common/cublas.cuh"
#include "../../common/lesson.cuh"
#include "../../common/product_reference.cuh"
#include "matrix.cuh"

template <class In, class Out>
void multiply_with_cublas(cublasHandle_t cublas, const Product<In, Out>& product) {
  constexpr bool integers = std::is_integral_v<In>;
  const std::conditional_t<integers, int, float> one = 1, zero = 0;
  const cudaDataType in = integers ? CUDA_R_8I : CUDA_R_16F;
  const auto& [a, b, c] = product;
  // cuBLAS is column-major, so it is asked for transpose(c) = b * transpose(a). Its best kernels
  // want n and k to be whole chunks, so it is given the padding too, which is zeros.
  const cublasStatus_t gemm = cublasGemmEx(
      cublas, CUBLAS_OP_T, CUBLAS_OP_N, c.pitch, c.rows, a.pitch, &one, b.data, in, b.pitch, a.data,
      in, a.pitch, &zero, c.data, integers ? CUDA_R_32I : CUDA_R_16F, c.pitch,
      integers ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  ladder::require(gemm != CUBLAS_STATUS_NOT_SUPPORTED, "cuBLAS has no kernel for this shape");
  CUBLAS_CHECK(gemm);
}

// Tensor Cores truncate as they add, so their errors lean one way and grow faster than those that
// sum_tolerance() allows for.
inline double tensor_sum_error(double terms) {
  return FLT_EPSILON * terms * (2 + std::sqrt(terms) / 8);
}

// An allowance for 4096^3, far above what an H100 needs, because a small GPU falls behind by more
// than its peak rates say: it has few FP64 lanes for the reference, and may have no Tensor Cores.
inline constexpr ladder::LongestLaunch longest_product{/*h100_ms=*/60};

// Random operands of an MxNxK shape, and their product in double precision.
template <class In, class Out>
class ProductProblem {
 public:
  explicit ProductProblem(const ladder::Shape& shape)
      : shape_(shape),
        m_(shape.sides.at(0)),
        n_(shape.sides.at(1)),
        k_(shape.sides.at(2)),
        a_(padded(m_) * padded(k_)),
        b_(padded(n_) * padded(k_)),
        c_(m_ * padded(n_)) {
    const std::vector<In> a = random_values(m_ * k_, /*seed=*/1);
    const std::vector<In> b = random_values(k_ * n_, /*seed=*/2);
    expected_ = ladder::reference_product(a, b, m_, n_, k_);
    a_.upload(padded_rows(a, m_, /*row_stride=*/k_, /*k_stride=*/1));
    b_.upload(padded_rows(b, n_, /*row_stride=*/1, /*k_stride=*/n_));
    // Otherwise cuBLAS may split a long sum and add the parts in f16.
    CUBLAS_CHECK(cublasSetMathMode(cublas_, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
  }

  // The operands, the reference's copies of them, and both products.
  static double bytes_needed(const ladder::Shape& shape) {
    const double m = shape.sides.at(0), n = shape.sides.at(1), k = padded(shape.sides.at(2));
    return 2 * (m + n) * k * sizeof(In) + m * (n + 16) * (sizeof(Out) + sizeof(double));
  }

  Product<In, Out> product() {
    const int m = shape_.side(0), n = shape_.side(1), k = shape_.side(2);
    const int in_pitch = static_cast<int>(padded(k_)), out_pitch = static_cast<int>(padded(n_));
    return {{a_.data(), m, k, in_pitch}, {b_.data(), n, k, in_pitch}, {c_.data(), m, n, out_pitch}};
  }

  // An experiment on this problem, with no rows yet.
  ladder::Experiment empty_experiment(ladder::Lesson& lesson, const std::string& name,
                                      const std::string& note = "") {
    const std::string types = integers ? " i8, i32 sums" : " f16, f32 sums";
    ladder::Work work = ladder::Work::flops(2.0 * m_ * n_ * k_);
    if (integers) work.unit = "TOP/s";
    work.bytes_moved = a_.bytes() + b_.bytes() + c_.bytes();
    const auto poison = [this] { CUDA_CHECK(cudaMemset(c_.data(), 0xff, c_.bytes())); };
    return lesson.experiment(name, shape_.text() + types + note, work,
                             {poison, [this] { return verify(); }});
  }

  // The same, with cuBLAS already run as its baseline.
  ladder::Experiment experiment(ladder::Lesson& lesson, const std::string& name,
                                const std::string& note = "") {
    ladder::Experiment result = empty_experiment(lesson, name, note);
    result.baseline("cublasGemmEx", [this] { multiply_with_cublas(cublas_, product()); });
    return result;
  }

 private:
  static constexpr bool integers = std::is_integral_v<In>;

  static size_t padded(size_t length) {
    constexpr size_t chunk = 16 / sizeof(In);
    return ladder::ceil_div(length, chunk) * chunk;
  }

  static std::vector<In> random_values(size_t count, uint64_t seed) {
    if constexpr (integers) {
      return ladder::random_integers<In>(count, seed, -128, 127);
    } else {
      return ladder::random_reals<In>(count, seed);
    }
  }

  // Strips of k keep the CPU's cache from thrashing when this transposes.
  std::vector<In> padded_rows(const std::vector<In>& values, size_t rows, size_t row_stride,
                              size_t k_stride) const {
    constexpr size_t strip_width = 32;
    const size_t pitch = padded(k_);
    std::vector<In> result(padded(rows) * pitch, static_cast<In>(0.0f));
    for (size_t strip = 0; strip < k_; strip += strip_width) {
      for (size_t row = 0; row < rows; ++row) {
        for (size_t i = strip; i < std::min(k_, strip + strip_width); ++i) {
          result[row * pitch + i] = values[row * row_stride + i * k_stride];
        }
      }
    }
    return result;
  }

  ladder::Verdict verify() const {
    std::vector<Out> c(m_ * n_);
    CUDA_CHECK(cudaMemcpy2D(c.data(), n_ * sizeof(Out), c_.data(), padded(n_) * sizeof(Out),
                            n_ * sizeof(Out), m_, cudaMemcpyDeviceToHost));
    constexpr double half_epsilon = 0x1p-10;
    return ladder::compare(
        c, expected_,
        integers ? ladder::Tolerance{} : ladder::Tolerance{tensor_sum_error(k_), half_epsilon});
  }

  ladder::Shape shape_;
  size_t m_, n_, k_;
  ladder::DeviceBuffer<In> a_, b_;
  ladder::DeviceBuffer<Out> c_;
  std::vector<double> expected_;
  ladder::Cublas cublas_;
};
