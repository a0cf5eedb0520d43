// Floats of 16 and 8 bits in plain C++, for the host and for GPUs that lack an instruction.
#pragma once

#include "../qualifiers.h"

// In the code for a GPU of at least this architecture, returns what one instruction makes of its
// inputs. Elsewhere it does nothing, and the plain C++ after it serves.
#ifdef __CUDA_ARCH__
#define CUDASIM_RETURN_PTX(least_architecture, Result, output, instruction, ...) \
  if constexpr (__CUDA_ARCH__ >= 10 * (least_architecture)) {                    \
    Result result{};                                                             \
    __asm__(instruction : output : __VA_ARGS__);                                 \
    return result;                                                               \
  }
#else
#define CUDASIM_RETURN_PTX(...)
#endif

namespace cudasim {

enum class RoundingMode { rn, rz, rd, ru };  // to nearest even, toward zero, down, up

template <int exponent_bits, int fraction_bits, bool has_infinity = true>
struct FloatFormat {
  static constexpr int bias = (1 << (exponent_bits - 1)) - 1;
  static constexpr unsigned sign = 1u << (exponent_bits + fraction_bits);
  static constexpr unsigned not_a_number = sign - 1;
  static constexpr unsigned overflow = has_infinity ? sign - (1u << fraction_bits) : not_a_number;

  __host__ __device__ static float decode(unsigned bits) {
    const unsigned magnitude = bits & ~sign;
    // NOLINTNEXTLINE(misc-redundant-expression): only in some formats
    if (magnitude > overflow || magnitude == not_a_number) {
      return __builtin_bit_cast(float, 0x7fffffff);
    }
    // Multiplying corrects the bias, for subnormal values too.
    const float value = magnitude == overflow
                            ? __builtin_inff()
                            : __builtin_bit_cast(float, magnitude << (23 - fraction_bits)) *
                                  __builtin_bit_cast(float, (254 - bias) << 23);
    return bits & sign ? -value : value;
  }

  // Rounds once. With `saturate`, what is too large becomes the largest finite value.
  __host__ __device__ static unsigned short encode(double x, RoundingMode mode,
                                                   bool saturate = false) {
    using Word = unsigned long long;
    if (x != x) return not_a_number;
    const auto bits = __builtin_bit_cast(Word, x);
    const bool is_negative = bits >> 63;
    const int wide_exponent = bits >> 52 & 0x7ff;
    const Word significand = (bits << 12 >> 12) | Word{wide_exponent != 0} << 52;
    const int exponent = wide_exponent - 1023 + bias;
    const int subnormal_shift = exponent < 1 ? 1 - exponent : 0;
    const int shift =
        subnormal_shift > fraction_bits + 1 ? 63 : 52 - fraction_bits + subnormal_shift;
    const Word kept = significand >> shift, lost = significand - (kept << shift);

    const bool to_nearest = mode == RoundingMode::rn;
    const bool outward = mode == (is_negative ? RoundingMode::rd : RoundingMode::ru);
    const bool grows = to_nearest ? lost + (kept & 1) > Word{1} << (shift - 1) : outward && lost;
    // `kept` includes the leading one, which adds the last step of the exponent.
    Word magnitude = (exponent < 1 ? 0 : (exponent - 1) << fraction_bits) + kept + grows;
    if (magnitude >= overflow) {
      const bool overflows = !saturate && (to_nearest || outward || wide_exponent == 0x7ff);
      magnitude = overflows ? overflow : overflow - 1;
    }
    return static_cast<unsigned short>((is_negative ? sign : 0) | magnitude);
  }
};

// A double that rounds to a narrow float as the integer would: the bits that it has no room for
// become one that keeps it from looking like a tie.
template <class Integer>
CUDASIM_HOST_DEVICE double without_rounding(Integer x) {
  if constexpr (sizeof(Integer) == 8) {
    if (__builtin_fabs(static_cast<double>(x)) >= 0x1p53 && (x & 0x7ff)) {
      x = (x & ~Integer{0x7ff}) | 0x800;
    }
  }
  return static_cast<double>(x);
}

// Toward zero and clamped, as a GPU converts.
template <class Integer>
CUDASIM_HOST_DEVICE Integer saturating_cast(float x) {
  constexpr int bits = 8 * sizeof(Integer);
  constexpr auto top_bit = static_cast<Integer>(1ull << (bits - 1));
  constexpr Integer lowest = static_cast<Integer>(-1) < Integer{1} ? top_bit : 0;
  constexpr auto highest = static_cast<Integer>(~lowest);
  if (x != x) return bits == 64 ? top_bit : 0;
  if (x >= static_cast<float>(highest)) return highest;
  return x <= static_cast<float>(lowest) ? lowest : static_cast<Integer>(x);
}

}  // namespace cudasim
