// The float functions under the names of the double ones, where clang leaves that to the toolkit.
#pragma once

#include "math.h"

#define CUDASIM_UNARY(name) \
  CUDASIM_INTRINSIC float name(float x) { return name##f(x); }
CUDASIM_UNARY(acosh)
CUDASIM_UNARY(asinh)
CUDASIM_UNARY(atanh)
CUDASIM_UNARY(cbrt)
CUDASIM_UNARY(cospi)
CUDASIM_UNARY(cyl_bessel_i0)
CUDASIM_UNARY(cyl_bessel_i1)
CUDASIM_UNARY(erf)
CUDASIM_UNARY(erfc)
CUDASIM_UNARY(erfcinv)
CUDASIM_UNARY(erfcx)
CUDASIM_UNARY(erfinv)
CUDASIM_UNARY(exp10)
CUDASIM_UNARY(exp2)
CUDASIM_UNARY(expm1)
CUDASIM_UNARY(j0)
CUDASIM_UNARY(j1)
CUDASIM_UNARY(lgamma)
CUDASIM_UNARY(log1p)
CUDASIM_UNARY(log2)
CUDASIM_UNARY(logb)
CUDASIM_UNARY(nearbyint)
CUDASIM_UNARY(normcdf)
CUDASIM_UNARY(normcdfinv)
CUDASIM_UNARY(rcbrt)
CUDASIM_UNARY(rint)
CUDASIM_UNARY(round)
CUDASIM_UNARY(rsqrt)
CUDASIM_UNARY(sinpi)
CUDASIM_UNARY(tgamma)
CUDASIM_UNARY(trunc)
CUDASIM_UNARY(y0)
CUDASIM_UNARY(y1)
#undef CUDASIM_UNARY

#define CUDASIM_BINARY(name) \
  CUDASIM_INTRINSIC float name(float x, float y) { return name##f(x, y); }
CUDASIM_BINARY(copysign)
CUDASIM_BINARY(fdim)
CUDASIM_BINARY(fmax)
CUDASIM_BINARY(fmin)
CUDASIM_BINARY(hypot)
CUDASIM_BINARY(nextafter)
CUDASIM_BINARY(remainder)
#undef CUDASIM_BINARY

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
