// The floats that are narrower than 32 bits, as bits.
#pragma once

#include <cstdint>

namespace cudasim {

enum class SmallFloat { f16, bf16, tf32, e4m3, e5m2 };
enum class Rounding { nearest_even, toward_zero, down, up, nearest_away };

// Exact. A tf32 is in the high 19 bits of its word, and the rest are ignored.
float widen(SmallFloat format, std::uint32_t bits);

// With `saturate`, what is too large becomes the largest finite value.
std::uint32_t narrow(SmallFloat format, double value, Rounding rounding = Rounding::nearest_even,
                     bool saturate = false);

}  // namespace cudasim
