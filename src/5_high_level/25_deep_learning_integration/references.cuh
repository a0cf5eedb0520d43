// Test matrices, and what softmax and layer norm make of them on the CPU.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "../../common/lesson.cuh"
#include "layernorm.cuh"

using ladder::to_double;

// Rounding to 16 bits is slow on the host, so a large matrix draws from a pool of rounded values.
template <class T>
std::vector<T> random_activations(size_t count, uint64_t seed, float limit) {
  constexpr size_t pool_size = 1 << 16;
  std::vector<T> pool = ladder::random_reals<T>(std::min(count, pool_size), seed, -limit, limit);
  if (count <= pool_size) return pool;
  ladder::Random random(~seed);
  std::vector<T> values(count);
  for (T& value : values) value = pool[random.bits() % pool_size];
  return values;
}

// The first rows of each test matrix are those that break careless kernels. The rest are random.
enum Row : size_t { ordinary, huge, all_negative, constant, half_masked, all_masked };

template <class T>
std::vector<T> test_matrix(const ladder::Shape& shape, bool with_masks) {
  const size_t cols = shape.sides[1];
  std::vector<T> matrix = random_activations<T>(shape.count(), /*seed=*/4, /*limit=*/4);
  for (size_t row = 0; row < shape.sides[0] && row <= all_masked; ++row) {
    for (size_t col = 0; col < cols; ++col) {
      auto value = static_cast<float>(matrix[row * cols + col]);
      if (row == huge) value *= 15000;  // nearly all of FP16's range
      if (row == all_negative) value -= 1000;
      if (row == constant) value = 3;
      const bool masked = row == all_masked || (row == half_masked && col < cols / 2);
      matrix[row * cols + col] = static_cast<T>(with_masks && masked ? -INFINITY : value);
    }
  }
  return matrix;
}

// Applies `transform` to each row in double precision.
template <class T, class Transform>
std::vector<float> each_row_on_cpu(const std::vector<T>& matrix, size_t cols,
                                   const Transform& transform) {
  std::vector<float> result(matrix.size());
  std::vector<double> row(cols);
  for (size_t start = 0; start < matrix.size(); start += cols) {
    for (size_t col = 0; col < cols; ++col) row[col] = to_double(matrix[start + col]);
    transform(row);
    std::copy(row.begin(), row.end(), result.begin() + start);
  }
  return result;
}

inline void softmax_on_cpu(std::vector<double>& row) {
  const double peak = *std::max_element(row.begin(), row.end());
  if (std::isinf(peak)) return std::fill(row.begin(), row.end(), 0);
  double sum = 0;
  for (double& value : row) {
    value = std::exp(value - peak);
    sum += value;
  }
  for (double& value : row) value /= sum;
}

// One unit in the last place. The results are tiny, so a loose absolute bound would pass zeros.
template <class T>
constexpr ladder::Tolerance softmax_tolerance{0x1p-24,
                                              std::is_same_v<T, __half> ? 0x1p-10 : 0x1p-7};

struct LayerNormOnCpu {
  explicit LayerNormOnCpu(size_t cols)
      : gains(random_activations<__half>(cols, /*seed=*/5, /*limit=*/2)),
        biases(random_activations<__half>(cols, /*seed=*/6, /*limit=*/1)) {}

  void operator()(std::vector<double>& row) const {
    double sum = 0, squares = 0;
    for (const double value : row) sum += value;
    const double mean = sum / row.size();
    for (const double value : row) squares += (value - mean) * (value - mean);
    const double deviation = std::sqrt(squares / row.size() + layernorm_epsilon);
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = (row[i] - mean) / deviation * to_double(gains[i]) + to_double(biases[i]);
    }
  }

  std::vector<__half> gains, biases;
};

// One unit in the last place, and room for the rounding of a float mean near -1000.
constexpr ladder::Tolerance layernorm_tolerance{0x1p-11, 0x1p-10};
