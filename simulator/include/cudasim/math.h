// Maths for kernels, with the rounding, bit and SIMD intrinsics. Clang's headers wrap libdevice's
// functions, which the machine serves; this file adds what they leave to the toolkit.
#pragma once

#include "standard_library.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include <cmath>

#include "host_math.h"

// Names that clang defines and that are gone from CUDA, or that these headers define as CUDA does.
#define __all __cudasim_hidden_all
#define __any __cudasim_hidden_any
#define __ballot __cudasim_hidden_ballot
#define clock __cudasim_hidden_clock
#define min __cudasim_hidden_min
#define max __cudasim_hidden_max
#include <__clang_cuda_libdevice_declares.h>

#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>
#undef __all
#undef __any
#undef __ballot
#undef clock
#undef min
#undef max

#include <__clang_cuda_cmath.h>

namespace std {
using ::memcpy;
using ::memset;
}  // namespace std

// Mixed operands follow C's conversions: min(-1, 1u) is 1.
#define CUDASIM_MIN_MAX(Result, A, B)                                                 \
  CUDASIM_HOST_DEVICE Result min(A a, B b) {                                          \
    return __builtin_elementwise_min(static_cast<Result>(a), static_cast<Result>(b)); \
  }                                                                                   \
  CUDASIM_HOST_DEVICE Result max(A a, B b) {                                          \
    return __builtin_elementwise_max(static_cast<Result>(a), static_cast<Result>(b)); \
  }
#define CUDASIM_MIN_MAX_PAIRS(Narrow, Wide) \
  CUDASIM_MIN_MAX(Narrow, Narrow, Narrow)   \
  CUDASIM_MIN_MAX(Wide, Wide, Wide)         \
  CUDASIM_MIN_MAX(Wide, Narrow, Wide)       \
  CUDASIM_MIN_MAX(Wide, Wide, Narrow)
CUDASIM_MIN_MAX_PAIRS(int, unsigned)
CUDASIM_MIN_MAX_PAIRS(long, unsigned long)
CUDASIM_MIN_MAX_PAIRS(long long, unsigned long long)
CUDASIM_MIN_MAX_PAIRS(float, double)
#undef CUDASIM_MIN_MAX_PAIRS
#undef CUDASIM_MIN_MAX

// Clang has these for kernels only.
inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline long long llmin(long long a, long long b) { return min(a, b); }
inline long long llmax(long long a, long long b) { return max(a, b); }
inline unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
inline unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

// The float forms under the names of the double ones.
#define CUDASIM_FLOAT_FORM(name) \
  CUDASIM_INTRINSIC float name(float x) { return name##f(x); }
CUDASIM_FLOAT_FORM(cospi)
CUDASIM_FLOAT_FORM(cyl_bessel_i0)
CUDASIM_FLOAT_FORM(cyl_bessel_i1)
CUDASIM_FLOAT_FORM(erfcinv)
CUDASIM_FLOAT_FORM(erfcx)
CUDASIM_FLOAT_FORM(erfinv)
CUDASIM_FLOAT_FORM(exp10)
CUDASIM_FLOAT_FORM(j0)
CUDASIM_FLOAT_FORM(j1)
CUDASIM_FLOAT_FORM(normcdf)
CUDASIM_FLOAT_FORM(normcdfinv)
CUDASIM_FLOAT_FORM(rcbrt)
CUDASIM_FLOAT_FORM(rsqrt)
CUDASIM_FLOAT_FORM(sinpi)
CUDASIM_FLOAT_FORM(y0)
CUDASIM_FLOAT_FORM(y1)
// Clang declares these float forms, and leaves their definitions to the toolkit.
CUDASIM_FLOAT_FORM(acosh)
CUDASIM_FLOAT_FORM(asinh)
CUDASIM_FLOAT_FORM(atanh)
CUDASIM_FLOAT_FORM(cbrt)
CUDASIM_FLOAT_FORM(erf)
CUDASIM_FLOAT_FORM(erfc)
CUDASIM_FLOAT_FORM(exp2)
CUDASIM_FLOAT_FORM(expm1)
CUDASIM_FLOAT_FORM(lgamma)
CUDASIM_FLOAT_FORM(log1p)
CUDASIM_FLOAT_FORM(log2)
CUDASIM_FLOAT_FORM(logb)
CUDASIM_FLOAT_FORM(nearbyint)
CUDASIM_FLOAT_FORM(rint)
CUDASIM_FLOAT_FORM(round)
CUDASIM_FLOAT_FORM(tgamma)
CUDASIM_FLOAT_FORM(trunc)
#undef CUDASIM_FLOAT_FORM
#define CUDASIM_FLOAT_FORM(name) \
  CUDASIM_INTRINSIC float name(float x, float y) { return name##f(x, y); }
CUDASIM_FLOAT_FORM(copysign)
CUDASIM_FLOAT_FORM(fdim)
CUDASIM_FLOAT_FORM(fmax)
CUDASIM_FLOAT_FORM(fmin)
CUDASIM_FLOAT_FORM(hypot)
CUDASIM_FLOAT_FORM(nextafter)
CUDASIM_FLOAT_FORM(remainder)
#undef CUDASIM_FLOAT_FORM
CUDASIM_INTRINSIC float fma(float x, float y, float z) { return fmaf(x, y, z); }
CUDASIM_INTRINSIC float remquo(float x, float y, int* quotient) { return remquof(x, y, quotient); }
CUDASIM_INTRINSIC float scalbn(float x, int exponent) { return scalbnf(x, exponent); }
CUDASIM_INTRINSIC float scalbln(float x, long exponent) { return scalblnf(x, exponent); }
CUDASIM_INTRINSIC int ilogb(float x) { return ilogbf(x); }
CUDASIM_INTRINSIC long lrint(float x) { return lrintf(x); }
CUDASIM_INTRINSIC long lround(float x) { return lroundf(x); }
CUDASIM_INTRINSIC long long llrint(float x) { return llrintf(x); }
CUDASIM_INTRINSIC long long llround(float x) { return llroundf(x); }

CUDASIM_HOST_DEVICE void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
CUDASIM_HOST_DEVICE void sincospi(float x, float* sine, float* cosine) {
  sincospif(x, sine, cosine);
}

CUDASIM_INTRINSIC float __exp2f(float x) {
  float result;
  __asm__("ex2.approx.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}
CUDASIM_INTRINSIC float __tanhf(float x) {
  float result;
  __asm__("tanh.approx.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}
