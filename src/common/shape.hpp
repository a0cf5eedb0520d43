// The size of a problem: a length, rows x columns, or M x N x K.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "text.hpp"

namespace ladder {

// How many pieces cover `total`. Unlike (total + piece - 1) / piece, it cannot overflow.
template <class T, class U>
constexpr T ceil_div(T total, U piece) {
  return total / static_cast<T>(piece) + (total % static_cast<T>(piece) != 0 ? 1 : 0);
}

struct Shape {
  Shape(std::initializer_list<size_t> sides) : sides(sides) {}
  explicit Shape(std::vector<size_t> sides) : sides(std::move(sides)) {}

  // A side as the int that kernels take. Sizes::longest_side keeps it in range.
  int side(size_t axis) const { return static_cast<int>(sides.at(axis)); }

  size_t count() const {
    size_t product = 1;
    for (const size_t length : sides) product *= length;
    return product;
  }

  Shape halved() const {
    Shape half = *this;
    for (size_t& length : half.sides) length = ceil_div(length, 2);
    return half;
  }

  // "1023", "2^28", "300x200" or "4096^3".
  std::string text() const {
    for (int power = 10; power < 64; ++power) {
      if (sides.size() == 1 && sides[0] == size_t{1} << power) return format("2^%d", power);
    }
    if (sides.size() == 3 && sides[0] == sides[1] && sides[1] == sides[2]) {
      return format("%zu^3", sides[0]);
    }
    std::string joined;
    for (const size_t length : sides)
      joined += (joined.empty() ? "" : "x") + std::to_string(length);
    return joined;
  }

  std::vector<size_t> sides;
};

}  // namespace ladder
