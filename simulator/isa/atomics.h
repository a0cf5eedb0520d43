// What an atomic, or a bulk reduction, makes of one value in memory.
#pragma once

#include "isa/decoder.h"

namespace cudasim {

struct AtomicOperation {
  enum Kind { add, min, max, inc, dec, bit_and, bit_or, bit_xor, exchange, compare_and_swap };

  Kind kind;
  Type type;

  static Kind take_kind(Decoder& decoder);
  bool exists() const;

  // Only global memory flushes a float sum's denormals.
  std::uint64_t apply(std::uint64_t old, std::uint64_t value, std::uint64_t replacement,
                      bool is_global) const;
};

}  // namespace cudasim
