// What the simulator keeps in a CUtensorMap.
#pragma once

#include <array>
#include <cstdint>

#include "cudasim/tensor_map.h"

namespace cudasim {

struct TensorMap {
  static constexpr std::uint64_t encoded = 0x70616d20414d5421;
  static constexpr int most_dimensions = 5;
  template <class T>
  using PerDimension = std::array<T, most_dimensions>;

  std::uint64_t mark = 0;
  std::uint64_t address = 0;
  PerDimension<std::uint64_t> sizes{}, strides{};  // in elements, and in bytes
  PerDimension<std::uint16_t> box{};
  PerDimension<std::uint8_t> steps{};
  std::uint8_t rank = 0;
  std::uint8_t swizzle_width = 0;  // in bytes; 0 for none
  bool fills_with_nan = false, is_interleaved = false;
  CUtensorMapDataType type{};

  std::uint32_t element_size() const { return std::uint32_t(strides[0]); }
  std::uint32_t row_bytes() const { return box[0] * element_size(); }

  // The first dimension ignores its step.
  std::uint32_t rows_along(std::uint32_t dimension) const {
    return (box[dimension] + steps[dimension] - 1) / steps[dimension];
  }
  std::uint64_t box_bytes() const {
    std::uint64_t bytes = row_bytes();
    for (std::uint32_t i = 1; i < rank; ++i) bytes *= rows_along(i);
    return bytes;
  }
};
static_assert(sizeof(TensorMap) <= sizeof(CUtensorMap));

}  // namespace cudasim
