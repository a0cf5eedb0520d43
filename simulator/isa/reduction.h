// How a bulk reduction, or red.async, combines what it brings with what is in memory.
#pragma once

#include "isa/decoder.h"

namespace cudasim {

struct Reduction {
  enum Operation { add, min, max, increment, decrement, bit_and, bit_or, bit_xor };

  Operation operation;
  Type type;

  static Operation take_operation(Decoder& decoder);

  bool exists() const;
  void apply(char* memory, const char* brought, std::size_t size) const;
};

}  // namespace cudasim
