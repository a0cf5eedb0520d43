// The functions that CUDA has and C lacks. They work in long double, to be right in a double's last
// place.

#include <cmath>

#include "isa/maths.h"

namespace cudasim::arithmetic {
namespace {

using Long = long double;
constexpr Long pi = 3.14159265358979323846264338327950288L;

// Newton's method on log(erfc(x)), which is concave, so that it closes in from above. For y up to
// 1/2.
Long inverse_of_tail(Long y) {
  Long x = std::sqrt(-std::log(y));
  for (int step = 0; step < 7; ++step) {
    const Long tail = std::erfc(x);
    x += std::log(tail / y) * tail * std::exp(x * x) * std::sqrt(pi) / 2;
  }
  return x;
}

// The same on erf(x), for y within 1/2 of 0.
Long inverse_of_middle(Long y) {
  Long x = y * std::sqrt(pi) / 2;
  for (int step = 0; step < 5; ++step) x -= (std::erf(x) - y) * std::exp(x * x) * std::sqrt(pi) / 2;
  return x;
}

}  // namespace

double sin_pi(double x) {
  const double turn = std::remainder(x, 2);
  const double folded = std::fabs(turn) > 0.5 ? std::copysign(1, turn) - turn : turn;
  return folded == 0 ? std::copysign(0, x) : double(std::sin(pi * folded));
}

double cos_pi(double x) { return double(std::sin(pi * (0.5L - std::fabs(std::remainder(x, 2))))); }

double inverse_erf(double y) {
  return std::copysign(
      std::fabs(y) < 0.5 ? double(inverse_of_middle(y)) : inverse_erfc(1 - std::fabs(y)), y);
}

double inverse_erfc(double y) {
  if (y == 0 || y == 2) return y == 0 ? HUGE_VAL : -HUGE_VAL;
  if (y <= 0.5) return double(inverse_of_tail(y));
  return double(y < 1.5 ? inverse_of_middle(1 - y) : -inverse_of_tail(2 - y));
}

// exp(x^2) erfc(x), which for a large x is a continued fraction.
double scaled_erfc(double x) {
  if (x < 10) return double(std::exp(Long{x} * x) * std::erfc(Long{x}));
  Long fraction = x;
  for (int depth = 20; depth > 0; --depth) fraction = x + depth / (2 * fraction);
  return double(1 / (std::sqrt(pi) * fraction));
}

// By its power series, whose terms all have one sign. Beyond 720 it overflows.
double bessel_i(int order, double x) {
  const Long half = std::clamp(x, -720.0, 720.0) / 2.0L;
  Long term = order == 0 ? 1 : half, sum = term;
  for (int k = 1; std::fabs(term) > std::fabs(sum) * 1e-20L; ++k) {
    term *= half * half / (k * (k + order));
    sum += term;
  }
  return double(sum);
}

}  // namespace cudasim::arithmetic
