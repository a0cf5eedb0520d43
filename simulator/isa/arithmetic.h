// The families of instructions that only compute from registers. Each returns null for an
// instruction that is not its own, before it takes any modifier.
#pragma once

#include "isa/formula.h"

namespace cudasim::arithmetic {

Action decode_conversion(Decoder& decoder);
Action decode_comparison(Decoder& decoder);
Action decode_float(Decoder& decoder);
Action decode_carry(Decoder& decoder);
Action decode_integer(Decoder& decoder);
Action decode_logic(Decoder& decoder);
Action decode_bit_field(Decoder& decoder);
Action decode_packed_integers(Decoder& decoder);

bool is_named(const Decoder& decoder, std::initializer_list<std::string_view> names);

// Which of the four ways in which two values can compare make a comparison true.
struct Relation {
  Word less, equal, greater, unordered;

  template <class T>
  Word holds(T a, T b) const {
    return (less & (a < b)) | (equal & (a == b)) | (greater & (a > b)) |
           (unordered & !((a <= b) | (a > b)));
  }
};
Relation take_relation(Decoder& decoder);

// What instructions share with the functions of the same effect.
Bits reverse_bits(Bits value, int width);
Bits permute_bytes(Bits low, Bits high, Bits selectors);

}  // namespace cudasim::arithmetic
