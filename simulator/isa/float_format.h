// Binary floats of any width up to 32 bits, to and from double, which holds them all exactly.
#pragma once

#include <algorithm>
#include <cstring>
#include <limits>

#include "isa/small_floats.h"

namespace cudasim::arithmetic {

using Bits = std::uint64_t;

constexpr Bits low_bits(unsigned count) { return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1; }

template <class To, class From>
To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

struct FloatFormat {
  int exponent_bits, fraction_bits;
  bool has_infinity = true;  // if not, its one NaN is all ones

  constexpr int bits() const { return 1 + exponent_bits + fraction_bits; }
  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr Bits sign() const { return Bits{1} << (bits() - 1); }
  constexpr Bits canonical_nan() const { return sign() - 1; }
  constexpr Bits smallest_normal() const { return Bits{1} << fraction_bits; }
  constexpr Bits quiet_bit() const { return smallest_normal() / 2; }
  constexpr Bits largest() const { return sign() - 1 - (has_infinity ? smallest_normal() : 1); }

  constexpr bool is_nan(Bits bits) const { return (bits & ~sign()) > largest() + has_infinity; }
  constexpr Bits flushed(Bits bits) const {
    return (bits & ~sign()) < smallest_normal() ? bits & sign() : bits;
  }

  double value_of(Bits bits) const {
    const Bits magnitude = bits & (sign() - 1);
    double value;
    if (magnitude > largest()) {
      value = is_nan(magnitude) ? std::numeric_limits<double>::quiet_NaN()
                                : std::numeric_limits<double>::infinity();
    } else {
      const int field = int(magnitude >> fraction_bits);
      const Bits significand =
          (magnitude & low_bits(fraction_bits)) | (field ? smallest_normal() : 0);
      const int exponent = std::max(field, 1) - bias() - fraction_bits;
      value = double(std::int64_t(significand)) * bit_cast<double>(Bits(exponent + 1023) << 52);
    }
    return bit_cast<double>(bit_cast<Bits>(value) | (bits & sign()) << (64 - this->bits()));
  }

  Bits round(double value, Rounding rounding, bool saturate) const {
    if (value != value) return canonical_nan();
    const Bits wide = bit_cast<Bits>(value);
    const bool is_negative = wide >> 63;
    const int wide_field = int(wide >> 52 & 0x7ff), field = wide_field - 1023 + bias();
    const Bits significand = (wide & low_bits(52)) | Bits{wide_field != 0} << 52;
    const int dropped = std::min(52 - fraction_bits + std::max(1 - field, 0), 62);

    // What is added before the low bits are dropped. A carry moves on into the exponent.
    const Bits half = Bits{1} << (dropped - 1);
    Bits push = 0;
    if (rounding == Rounding::nearest_even) push = half - 1 + (significand >> dropped & 1);
    if (rounding == Rounding::nearest_away) push = half;
    if (rounding == (is_negative ? Rounding::down : Rounding::up)) push = 2 * half - 1;

    const Bits magnitude =
        (Bits(std::max(field, 1) - 1) << fraction_bits) + ((significand + push) >> dropped);
    const bool may_overflow = !saturate && (push != 0 || wide_field == 0x7ff);
    return std::min(magnitude, largest() + may_overflow) | (is_negative ? sign() : 0);
  }
};

namespace formats {
inline constexpr FloatFormat f64{11, 52}, f32{8, 23}, tf32{8, 10}, bf16{8, 7}, f16{5, 10},
    e5m2{5, 2}, e4m3{4, 3, false};
}

}  // namespace cudasim::arithmetic
