// Finds the matrices that a wgmma multiplies, and turns their elements into floats.
#pragma once

#include "isa/decoder.h"

namespace cudasim {

// A matrix has rows along M or N. Whatever its type, each has 32 bytes along K.
class WgmmaOperand {
 public:
  static constexpr int row_bytes = 32, most_rows = 256;
  using Values = float[row_bytes][most_rows];  // by k, and then by row

  WgmmaOperand(Type type, bool is_transposed);

  int depth() const { return row_bytes / element_bytes_; }

  void from_shared(Warp& warp, const Request& request, std::uint64_t descriptor, int first_row,
                   int rows, Values& values) const;
  void from_registers(const Warp& warp, const std::vector<Register>& fragment,
                      Values& values) const;

 private:
  void unpack(const char* bytes, int rows, Values& values) const;

  int element_bytes_;
  bool is_transposed_;
  const float* value_of_bits_;  // null for tf32
};

}  // namespace cudasim
