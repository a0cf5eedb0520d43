#include "libraries/sobol.h"

#include <random>
#include <vector>

namespace cudasim {
namespace {

// A polynomial over bits has bit i for x^i.
int degree_of(unsigned polynomial) { return 31 - __builtin_clz(polynomial); }

unsigned power_of_x(unsigned exponent, unsigned modulus) {
  const int degree = degree_of(modulus);
  const auto times_x = [&](unsigned a) { return a << 1 ^ (a >> (degree - 1) ? modulus : 0); };
  unsigned power = 1;
  for (int bit = degree - 1; bit >= 0; --bit) {
    unsigned square = 0;
    for (int i = degree - 1; i >= 0; --i) square = times_x(square) ^ (power >> i & 1 ? power : 0);
    power = exponent >> bit & 1 ? times_x(square) : square;
  }
  return power;
}

// The powers of x go through all remainders but 0.
bool is_primitive(unsigned polynomial) {
  const unsigned period = (1u << degree_of(polynomial)) - 1;
  if (power_of_x(period, polynomial) != 1) return false;
  for (unsigned factor = 3, rest = period; rest > 1; factor += 2) {
    if (factor * factor > rest) factor = rest;
    if (rest % factor == 0 && power_of_x(period / factor, polynomial) == 1) return false;
    while (rest % factor == 0) rest /= factor;
  }
  return true;
}

unsigned primitive_polynomial(std::size_t number) {
  static std::vector<unsigned> found;  // callers hold the machine's lock
  for (unsigned next = found.empty() ? 3 : found.back() + 2; found.size() <= number; next += 2) {
    if (is_primitive(next)) found.push_back(next);
  }
  return found[number];
}

// Each dimension but the first starts with as many odd numbers as its polynomial's degree. Any
// will do, and these are the choice of Joe and Kuo (2008).
constexpr unsigned sobol_starts[][5] = {{1},
                                        {1, 3},
                                        {1, 3, 1},
                                        {1, 1, 1},
                                        {1, 1, 3, 3},
                                        {1, 3, 5, 13},
                                        {1, 1, 5, 5, 17},
                                        {1, 1, 5, 5, 5},
                                        {1, 1, 7, 11, 19},
                                        {1, 1, 5, 1, 1},
                                        {1, 1, 1, 3, 11},
                                        {1, 3, 5, 5, 31}};

}  // namespace

SobolDimension sobol_dimension(unsigned dimension, bool is_scrambled) {
  std::mt19937_64 random(dimension);
  SobolDimension result{};
  auto& directions = result.directions;
  const unsigned polynomial = dimension ? primitive_polynomial(dimension - 1) : 0;
  const int degree = dimension ? degree_of(polynomial) : 64;
  for (int i = 0; i < degree; ++i) {
    const std::uint64_t odd = dimension == 0 ? 1
                              : dimension <= std::size(sobol_starts)
                                  ? sobol_starts[dimension - 1][i]
                                  : random() | 1;
    directions[i] = odd << (63 - i);
  }
  for (int i = degree; i < 64; ++i) {
    directions[i] = directions[i - degree] >> degree;
    for (int back = 1; back <= degree; ++back)
      directions[i] ^= polynomial >> (degree - back) & 1 ? directions[i - back] : 0;
  }
  if (!is_scrambled) return result;

  // Matousek's scramble (1998): each digit flips a random choice of those after it.
  for (int bit = 1; bit < 64; ++bit) {
    const std::uint64_t flipped = random() >> (64 - bit);
    for (std::uint64_t& direction : directions) direction ^= direction >> bit & 1 ? flipped : 0;
  }
  result.scramble = random();
  return result;
}

}  // namespace cudasim
