// The functions that CUDA adds to the C library's maths, for host code in a .cu file. Newer glibc
// declares some of them, and noexcept matches its declarations.
#pragma once

#include <math.h>

inline double rsqrt(double x) noexcept { return 1 / sqrt(x); }
inline double rcbrt(double x) noexcept { return 1 / cbrt(x); }

// The argument is reduced before it is multiplied by pi, so whole and half turns come out exact.
inline double sinpi(double x) noexcept {
  const double turn = remainder(x, 2.0);
  return sin(M_PI * (fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn));
}
inline double cospi(double x) noexcept { return sin(M_PI * (0.5 - fabs(remainder(x, 2.0)))); }

// exp(x^2) erfc(x). Beyond 25 the factors leave double's range, and the asymptotic series is exact.
inline double erfcx(double x) noexcept {
  if (!(x > 25)) return exp(x * x) * erfc(x);
  double sum = 1, term = 1;
  for (int k = 1; k < 8; ++k) sum += term *= (1 - 2 * k) / (2 * x * x);
  return sum / (x * sqrt(M_PI));
}

// Newton's method on log erfc, which is concave, so it converges from any start.
inline double erfcinv(double y) noexcept {
  if (!(y > 0 && y < 2)) return y == 0 ? HUGE_VAL : y == 2 ? -HUGE_VAL : NAN;
  if (y > 1) return -erfcinv(2 - y);
  double x = sqrt(fabs(log(y)));
  for (int step = 0; step < 8; ++step) {
    x += (log(erfcx(x)) - x * x - log(y)) * erfcx(x) / M_2_SQRTPI;
  }
  return x;
}

inline double erfinv(double y) noexcept {
  const double x = copysign(erfcinv(1 - fabs(y)), y);
  // Near zero, 1 - y has lost digits: one Newton step on erf itself brings them back.
  return fabs(y) < 0.5 ? x - (erf(x) - y) * exp(x * x) / M_2_SQRTPI : x;
}

inline double normcdf(double x) noexcept { return erfc(-x * M_SQRT1_2) / 2; }
inline double normcdfinv(double p) noexcept { return -M_SQRT2 * erfcinv(2 * p); }

// Single precision goes through double, under both of CUDA's names: rsqrtf(x) and rsqrt(x).
#define CUDASIM_SINGLE_PRECISION(name)                                                   \
  inline float name##f(float x) noexcept { return static_cast<float>(name(double{x})); } \
  inline float name(float x) noexcept { return name##f(x); }
CUDASIM_SINGLE_PRECISION(rsqrt)
CUDASIM_SINGLE_PRECISION(rcbrt)
CUDASIM_SINGLE_PRECISION(sinpi)
CUDASIM_SINGLE_PRECISION(cospi)
CUDASIM_SINGLE_PRECISION(erfcx)
CUDASIM_SINGLE_PRECISION(erfcinv)
CUDASIM_SINGLE_PRECISION(erfinv)
CUDASIM_SINGLE_PRECISION(normcdf)
CUDASIM_SINGLE_PRECISION(normcdfinv)
#undef CUDASIM_SINGLE_PRECISION

inline void sincospi(double x, double* sine, double* cosine) noexcept {
  *sine = sinpi(x);
  *cosine = cospi(x);
}
inline void sincospif(float x, float* sine, float* cosine) noexcept {
  *sine = sinpif(x);
  *cosine = cospif(x);
}
