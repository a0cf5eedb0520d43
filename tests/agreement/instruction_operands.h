// Operands for instructions: every pair of edge values, and then seeded ones. Only integer
// arithmetic makes them, so they are the same on every host.
#pragma once

#include <algorithm>
#include <random>
#include <vector>

namespace operands {

using Bits = unsigned long long;

// `count` is for shifts and positions, and `fp8x2` is two floats of either 8-bit format.
enum Kind { i16, i32, i64, count, f16, bf16, f16x2, bf16x2, fp8x2, f32, f64, kinds };
constexpr int positions = 3, edges = 32, cases = 2 * edges * edges;

class Maker {
 public:
  Bits make(Kind kind, int position, int index) {
    const int edge = index >= edges * edges ? -1
                     : position == 0        ? index % edges
                     : position == 1        ? index / edges
                                            : (index + index / edges) % edges;
    switch (kind) {
      case i16:
        return integer(16, edge);
      case i32:
        return integer(32, edge);
      case i64:
        return integer(64, edge);
      case count:
        return index_below(8) ? index_below(index % 2 ? 34 : 70) : integer(32, edge);
      case f16:
        return real(5, 10, edge);
      case bf16:
        return real(8, 7, edge);
      case f16x2:
        return pair(5, 10, edge);
      case bf16x2:
        return pair(8, 7, edge);
      case fp8x2:
        return index_below(256) << 8 | index % 256;
      case f32:
        return real(8, 23, edge);
      default:
        return real(11, 52, edge);
    }
  }

 private:
  static Bits ones(int bits) { return bits == 64 ? ~0ull : (1ull << bits) - 1; }

  Bits integer(int bits, int edge) {
    const Bits top = 1ull << (bits - 1), middle = 1ull << bits / 2;
    const Bits values[edges / 2] = {0,          1,      2,       7,      0x7f,     0x80,
                                    0xff,       0x100,  0x7fff,  0x8000, 0x800000, 0x1000001,
                                    middle - 1, middle, top - 2, top - 1};
    const Bits noise = random_() & ones(bits), shift = index_below(2) ? 0 : index_below(bits);
    const Bits value = edge >= 0 ? values[edge / 2] : noise >> shift;
    return ((edge >= 0 ? edge % 2 : index_below(2)) ? ~value : value) & ones(bits);
  }

  Bits real(int exponent_bits, int fraction_bits, int edge) {
    const Bits unit = 1ull << fraction_bits, bias = ones(exponent_bits - 1), one = bias * unit;
    const Bits infinity = ones(exponent_bits) * unit, sign = infinity + unit;
    const auto power = [&](Bits exponent) {
      return std::min(one + exponent * unit, infinity - unit);
    };
    if (edge >= 0) {
      const Bits values[edges / 2] = {0,
                                      1,
                                      unit - 1,
                                      unit,
                                      one - unit,
                                      one - 1,
                                      one,
                                      one + 1,
                                      one + unit / 2,
                                      power(1) + unit / 4,
                                      power(16) - 1,
                                      power(31),
                                      power(63),
                                      infinity - 1,
                                      infinity,
                                      infinity + unit / 8 + 1};
      // Which of two NaNs a double passes on is left to the compiler, so doubles have only one.
      const bool is_double_nan = fraction_bits == 52 && values[edge / 2] > infinity;
      return values[edge / 2] | (edge % 2 && !is_double_nan ? sign : 0);
    }
    // Exponents near each other make sums cancel, and short fractions make ties.
    const Bits spreads[] = {3, 12, 28, 66, 152, bias};
    const Bits spread = std::min(spreads[index_below(6)], bias);
    const Bits exponent = bias - spread + index_below(2 * spread + 1);
    Bits fraction = random_() % unit;
    if (index_below(2)) fraction &= ~ones(int(index_below(fraction_bits)));
    return exponent * unit | fraction | index_below(2) * sign;
  }

  Bits pair(int exponent_bits, int fraction_bits, int edge) {
    const Bits low = real(exponent_bits, fraction_bits, edge);
    return real(exponent_bits, fraction_bits, edge < 0 ? edge : edges - 1 - edge) << 16 | low;
  }

  Bits index_below(Bits end) { return random_() % end; }

  std::mt19937_64 random_{2026};
};

// Indexed by kind, then position, then case.
inline std::vector<Bits> make_all() {
  Maker maker;
  std::vector<Bits> all;
  for (int kind = 0; kind < kinds; ++kind) {
    for (int position = 0; position < positions; ++position) {
      for (int index = 0; index < cases; ++index)
        all.push_back(maker.make(Kind(kind), position, index));
    }
  }
  return all;
}

}  // namespace operands
