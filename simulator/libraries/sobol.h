// The direction vectors of Sobol's points.
#pragma once

#include <array>
#include <cstdint>

namespace cudasim {

constexpr unsigned most_sobol_dimensions = 20000;

struct SobolDimension {
  std::array<std::uint64_t, 64> directions;  // the high halves of the first 32 serve 32-bit points
  std::uint64_t scramble;
};

// Counted from 0. The first 13, unscrambled, are cuRAND's. The others are as valid but not the
// same, since cuRAND's come from tables.
SobolDimension sobol_dimension(unsigned dimension, bool is_scrambled);

}  // namespace cudasim
