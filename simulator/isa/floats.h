// How instructions read and write floats. They all work in double, and round once at the end.
#pragma once

#include "isa/arithmetic.h"

namespace cudasim::arithmetic {

// A float type, or that of each half of a pair, with the modifiers that apply to it.
struct FloatForm {
  FloatFormat format;
  Rounding rounding = Rounding::nearest_even;
  bool flushes = false;       // .ftz
  bool is_fraction = false;   // .sat
  bool has_floor = false;     // .relu
  bool stays_finite = false;  // .satfinite

  explicit FloatForm(Type type);
  bool is_double() const { return format.bits() == 64; }
  bool is_plain() const {
    return rounding == Rounding::nearest_even && !flushes && !is_fraction && !has_floor;
  }
  double read(Bits bits) const;
  Bits write(double value) const;
};

std::optional<Rounding> take_rounding(Decoder& decoder);

// A GPU has one NaN for results of 32 bits.
inline float with_canonical_nan(float value) {
  return value != value ? bit_cast<float>(Word(formats::f32.canonical_nan())) : value;
}

// "add", "sub", "mul", "fma", "div", "rcp" or "sqrt", rounded as IEEE 754 says.
Action exact_operation(const Signature& signature, std::string_view name, const FloatForm& form,
                       bool on_pairs = false);
int operand_count_of(std::string_view float_operation);

Action float_extreme(const Signature& signature, Type type, bool is_max);
double approximate_quotient(double a, double b);

// What cvt does. A float that becomes an integer is rounded to a whole number in that direction.
Action convert(const Signature& signature, Type to, Type from, Rounding rounding);

}  // namespace cudasim::arithmetic
