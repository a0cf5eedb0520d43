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

CUDASIM_INTRINSIC double nan(const char* /*tag*/) { return __builtin_nan(""); }
CUDASIM_INTRINSIC float nanf(const char* /*tag*/) { return __builtin_nanf(""); }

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
