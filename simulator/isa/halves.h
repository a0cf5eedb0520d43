// The most used operations on 16-bit floats, without branches, so that loops over lanes vectorise.
#pragma once

#include "isa/floats.h"

namespace cudasim::arithmetic {

inline float half_to_float(Word half) {
  const Word magnitude = (half & 0x7fff) << 13;
  // A subnormal is read with the smallest exponent, and the leading 1 that it lacks is taken away.
  const Word is_subnormal = -Word(magnitude < 0x00800000),
             is_special = -Word(magnitude >= 0x0f800000);
  const Word moved =
      magnitude + 0x38000000 + (is_subnormal & 0x00800000) + (is_special & 0x38000000);
  const float value = bit_cast<float>(moved) - bit_cast<float>(is_subnormal & 0x38800000);
  return with_canonical_nan(bit_cast<float>(bit_cast<Word>(value) | (half & 0x8000) << 16));
}

inline Word float_to_half(Word bits) {
  const Word magnitude = bits & 0x7fffffff;
  const Word normal = (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
  // The last place of 0.5f is that of a subnormal half, so adding it does the rounding.
  const Word subnormal = bit_cast<Word>(bit_cast<float>(magnitude) + 0.5f) - bit_cast<Word>(0.5f);
  const Word is_small = -Word(magnitude < 0x38800000);
  const Word rounded = (subnormal & is_small) | (std::min<Word>(normal, 0x7c00) & ~is_small);
  return magnitude > 0x7f800000 ? 0x7fff : rounded | (bits >> 16 & 0x8000);
}

inline Word float_to_bfloat(Word bits) {
  return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// The product is exact as a float. A sum that is not is made odd, so that it cannot pass for a tie.
[[gnu::always_inline, gnu::flatten]] inline Word fused_halves(Word a, Word b, Word c) {
  const float product = half_to_float(a) * half_to_float(b), addend = half_to_float(c);
  const float sum = product + addend, part = sum - product;
  const float error = (product - (sum - part)) + (addend - part);
  const Word bits = bit_cast<Word>(sum), is_inexact = (error < 0) | (error > 0);
  const Word is_too_large = (bits ^ bit_cast<Word>(error)) >> 31 & is_inexact;
  return float_to_half((bits - is_too_large) | is_inexact);
}

}  // namespace cudasim::arithmetic
