// A matrix for the experiments that run at many shapes. A reference for all of it would take the
// CPU seconds each time, so it repeats a sample of rows, and the GPU compares every result.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "../../common/lesson.cuh"
#include "references.cuh"

__global__ void repeat_sample(const __half* sample, size_t period, __half* matrix, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) matrix[i] = sample[i % period];
}

__global__ void find_first_wrong(const __half* matrix, size_t count, const float* expected,
                                 size_t period, float absolute, float relative,
                                 unsigned long long* first_wrong) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float got = widen(matrix[i]), wanted = expected[i % period];
  const bool right =
      isinf(wanted) ? got == wanted : fabsf(got - wanted) <= absolute + relative * fabsf(wanted);
  if (!right) atomicMin(first_wrong, static_cast<unsigned long long>(i));
}

class RowProblem {
 public:
  template <class Reference>
  RowProblem(const ladder::Shape& shape, bool with_masks, const Reference& reference,
             ladder::Tolerance tolerance)
      : rows(shape.side(0)),
        cols(shape.side(1)),
        in(shape.count()),
        out(shape.count()),
        size_(shape.text() + " f16"),
        tolerance_(tolerance) {
    // An odd number of rows, so that no mistake of a whole warp or block lands on the same row.
    const size_t sample_rows = std::min(rows, std::max(11, (1 << 18) / cols) | 1);
    const auto sample = test_matrix<__half>({sample_rows, shape.sides[1]}, with_masks);
    results_ = each_row_on_cpu(sample, cols, reference);
    for (const __half value : sample) inputs_.push_back(to_double(value));

    const ladder::DeviceBuffer<__half> on_gpu(sample);
    repeat_sample<<<blocks(), 256>>>(on_gpu.data(), sample.size(), in.data(), in.size());
    ladder::finish_kernels();
  }

  // An experiment whose steps go from `in` to `out`, with its baseline already run.
  ladder::Experiment experiment(ladder::Lesson& lesson, const std::string& name) {
    auto experiment = lesson.experiment(name, size_, ladder::Work::bytes(2 * in.bytes()),
                                        expect_repeats(results_, tolerance_));
    const auto copy = [&] {
      CUDA_CHECK(cudaMemcpyAsync(out.data(), in.data(), in.bytes(), cudaMemcpyDeviceToDevice));
    };
    experiment.baseline("device copy", copy, expect_repeats(inputs_, {}));
    return experiment;
  }

  const int rows, cols;
  ladder::DeviceBuffer<__half> in, out;

 private:
  unsigned blocks() const { return ladder::ceil_div(in.size(), 256); }

  ladder::Check expect_repeats(const std::vector<float>& expected, ladder::Tolerance tolerance) {
    const auto poison = [this] { CUDA_CHECK(cudaMemset(out.data(), 0xff, out.bytes())); };
    const auto verify = [this, &expected, tolerance]() -> ladder::Verdict {
      const ladder::DeviceBuffer<float> on_gpu(expected);
      ladder::DeviceBuffer<unsigned long long> first(std::vector<unsigned long long>{out.size()});
      find_first_wrong<<<blocks(), 256>>>(out.data(), out.size(), on_gpu.data(), expected.size(),
                                          tolerance.absolute, tolerance.relative, first.data());
      ladder::finish_kernels();
      const size_t i = first.download()[0];
      if (i == out.size()) return {};
      return {false,
              ladder::format("row %zu, column %zu is %.9g, expected %.9g", i / cols, i % cols,
                             to_double(out.download()[i]), expected[i % expected.size()])};
    };
    return {poison, verify};
  }

  std::string size_;
  ladder::Tolerance tolerance_;
  std::vector<float> inputs_, results_;  // of the sample
};

inline RowProblem softmax_problem(const ladder::Shape& shape) {
  return {shape, /*with_masks=*/true, softmax_on_cpu, softmax_tolerance<__half>};
}
