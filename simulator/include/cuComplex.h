// The complex numbers of NVIDIA's libraries: x is the real part, and y the imaginary.
#pragma once

#include <math.h>

#include "cudasim/vector_types.h"

using cuFloatComplex = float2;
using cuDoubleComplex = double2;
using cuComplex = cuFloatComplex;

// `f` ends the names of the single-precision functions. A quotient is scaled first, so that its
// squares do not overflow.
#define CUDASIM_COMPLEX(Complex, Real, f)                                                        \
  CUDASIM_HOST_DEVICE Complex make_##Complex(Real real, Real imaginary) {                        \
    return {real, imaginary};                                                                    \
  }                                                                                              \
  CUDASIM_HOST_DEVICE Real cuCreal##f(Complex a) { return a.x; }                                 \
  CUDASIM_HOST_DEVICE Real cuCimag##f(Complex a) { return a.y; }                                 \
  CUDASIM_HOST_DEVICE Real cuCabs##f(Complex a) { return hypot##f(a.x, a.y); }                   \
  CUDASIM_HOST_DEVICE Complex cuConj##f(Complex a) { return {a.x, -a.y}; }                       \
  CUDASIM_HOST_DEVICE Complex cuCadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; } \
  CUDASIM_HOST_DEVICE Complex cuCsub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; } \
  CUDASIM_HOST_DEVICE Complex cuCmul##f(Complex a, Complex b) {                                  \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                                       \
  }                                                                                              \
  CUDASIM_HOST_DEVICE Complex cuCfma##f(Complex a, Complex b, Complex c) {                       \
    return cuCadd##f(cuCmul##f(a, b), c);                                                        \
  }                                                                                              \
  CUDASIM_HOST_DEVICE Complex cuCdiv##f(Complex a, Complex b) {                                  \
    const Real length = cuCabs##f(b);                                                            \
    return cuCmul##f({a.x / length, a.y / length}, {b.x / length, -b.y / length});               \
  }
CUDASIM_COMPLEX(cuFloatComplex, float, f)
CUDASIM_COMPLEX(cuDoubleComplex, double, )
#undef CUDASIM_COMPLEX

CUDASIM_HOST_DEVICE cuComplex make_cuComplex(float real, float imaginary) {
  return {real, imaginary};
}
CUDASIM_HOST_DEVICE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return {a.x, a.y}; }
CUDASIM_HOST_DEVICE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return {float(a.x), float(a.y)};
}
