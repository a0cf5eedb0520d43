// The arithmetic of a 16-bit float and of its pairs, for the host and for kernels. Besides what
// types16.h lists, it needs:
//
//   CUDASIM_PTX                   the type's name in PTX
//   CUDASIM_LEAST                 the first architecture that adds such values itself
//   CUDASIM_NO_OPERATORS          defined if the program has turned them off; with a 2 for pairs
//
// A float has more than twice the digits, so a sum, product or quotient that is worked out as a
// float and rounded again is the correctly rounded one.

#define CUDASIM_WIDE(x) CUDASIM_FORMAT::to_float(CUDASIM_BITS(x))
#define CUDASIM_NARROW(x) CUDASIM_T(CUDASIM_RAW{CUDASIM_FORMAT::from_rn(x)})
#define CUDASIM_BINARY2(name, single)                               \
  CUDASIM_HOST_DEVICE CUDASIM_T2 name(CUDASIM_T2 a, CUDASIM_T2 b) { \
    return {single(a.x, b.x), single(a.y, b.y)};                    \
  }

namespace cudasim {
CUDASIM_HOST_DEVICE CUDASIM_T saturated(CUDASIM_T a) {
  const float x = CUDASIM_WIDE(a);
  return CUDASIM_NARROW(x > 1 ? 1.0f : x > 0 ? x : 0.0f);
}
}  // namespace cudasim

#define CUDASIM_ARITHMETIC(name, op)                                               \
  CUDASIM_HOST_DEVICE CUDASIM_T __h##name(CUDASIM_T a, CUDASIM_T b) {              \
    CUDASIM_RETURN_PTX(CUDASIM_LEAST, CUDASIM_RAW, "=h"(result.x),                 \
                       #name "." CUDASIM_PTX " %0, %1, %2;", "h"(CUDASIM_BITS(a)), \
                       "h"(CUDASIM_BITS(b)))                                       \
    return CUDASIM_NARROW(CUDASIM_WIDE(a) op CUDASIM_WIDE(b));                     \
  }                                                                                \
  CUDASIM_HOST_DEVICE CUDASIM_T __h##name##_rn(CUDASIM_T a, CUDASIM_T b) {         \
    return __h##name(a, b);                                                        \
  }                                                                                \
  CUDASIM_HOST_DEVICE CUDASIM_T __h##name##_sat(CUDASIM_T a, CUDASIM_T b) {        \
    return cudasim::saturated(__h##name(a, b));                                    \
  }                                                                                \
  CUDASIM_BINARY2(__h##name##2, __h##name)                                         \
  CUDASIM_BINARY2(__h##name##2_rn, __h##name)                                      \
  CUDASIM_BINARY2(__h##name##2_sat, __h##name##_sat)
CUDASIM_ARITHMETIC(add, +)
CUDASIM_ARITHMETIC(sub, -)
CUDASIM_ARITHMETIC(mul, *)
#undef CUDASIM_ARITHMETIC

CUDASIM_HOST_DEVICE CUDASIM_T __hdiv(CUDASIM_T a, CUDASIM_T b) {
  return CUDASIM_NARROW(CUDASIM_WIDE(a) / CUDASIM_WIDE(b));
}
CUDASIM_BINARY2(__h2div, __hdiv)

CUDASIM_HOST_DEVICE CUDASIM_T __hneg(CUDASIM_T a) { return CUDASIM_NARROW(-CUDASIM_WIDE(a)); }
CUDASIM_HOST_DEVICE CUDASIM_T __habs(CUDASIM_T a) {
  return CUDASIM_NARROW(__builtin_fabsf(CUDASIM_WIDE(a)));
}
CUDASIM_HOST_DEVICE CUDASIM_T2 __hneg2(CUDASIM_T2 a) { return {__hneg(a.x), __hneg(a.y)}; }
CUDASIM_HOST_DEVICE CUDASIM_T2 __habs2(CUDASIM_T2 a) { return {__habs(a.x), __habs(a.y)}; }

// Those that end in u also hold where a value is NaN.
#define CUDASIM_COMPARISON(name, expression)                                   \
  CUDASIM_HOST_DEVICE bool __h##name(CUDASIM_T a, CUDASIM_T b) {               \
    const float x = CUDASIM_WIDE(a), y = CUDASIM_WIDE(b);                      \
    return expression;                                                         \
  }                                                                            \
  CUDASIM_HOST_DEVICE CUDASIM_T2 __h##name##2(CUDASIM_T2 a, CUDASIM_T2 b) {    \
    return {CUDASIM_NARROW(float(__h##name(a.x, b.x))),                        \
            CUDASIM_NARROW(float(__h##name(a.y, b.y)))};                       \
  }                                                                            \
  CUDASIM_HOST_DEVICE bool __hb##name##2(CUDASIM_T2 a, CUDASIM_T2 b) {         \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                         \
  }                                                                            \
  CUDASIM_HOST_DEVICE unsigned __h##name##2_mask(CUDASIM_T2 a, CUDASIM_T2 b) { \
    return 0xffffu * __h##name(a.x, b.x) | 0xffff0000u * __h##name(a.y, b.y);  \
  }
CUDASIM_COMPARISON(eq, x == y)
CUDASIM_COMPARISON(ne, x<y || x> y)
CUDASIM_COMPARISON(lt, x < y)
CUDASIM_COMPARISON(le, x <= y)
CUDASIM_COMPARISON(gt, x > y)
CUDASIM_COMPARISON(ge, x >= y)
CUDASIM_COMPARISON(equ, !(x < y || x > y))
CUDASIM_COMPARISON(neu, x != y)
CUDASIM_COMPARISON(ltu, !(x >= y))
CUDASIM_COMPARISON(leu, !(x > y))
CUDASIM_COMPARISON(gtu, !(x <= y))
CUDASIM_COMPARISON(geu, !(x < y))
#undef CUDASIM_COMPARISON

CUDASIM_HOST_DEVICE bool __hisnan(CUDASIM_T a) { return __hneu(a, a); }
CUDASIM_HOST_DEVICE CUDASIM_T2 __hisnan2(CUDASIM_T2 a) { return __hneu2(a, a); }
CUDASIM_HOST_DEVICE int __hisinf(CUDASIM_T a) {
  return (CUDASIM_WIDE(a) == __builtin_inff()) - (CUDASIM_WIDE(a) == -__builtin_inff());
}

// +0 is greater than -0. NaN loses to a number, except in the _nan forms. That is not left
// to fmaxf, since on Arm a signalling NaN would win.
#define CUDASIM_EXTREME(name, join_zeros)                                                        \
  CUDASIM_HOST_DEVICE CUDASIM_T __h##name(CUDASIM_T a, CUDASIM_T b) {                            \
    CUDASIM_RETURN_PTX(80, CUDASIM_RAW, "=h"(result.x), #name "." CUDASIM_PTX " %0, %1, %2;",    \
                       "h"(CUDASIM_BITS(a)), "h"(CUDASIM_BITS(b)))                               \
    if (__hisnan(a) != __hisnan(b)) return __hisnan(a) ? b : a;                                  \
    if (!__heq(a, b))                                                                            \
      return CUDASIM_NARROW(__builtin_f##name##f(CUDASIM_WIDE(a), CUDASIM_WIDE(b)));             \
    return CUDASIM_RAW{static_cast<unsigned short>(CUDASIM_BITS(a) join_zeros CUDASIM_BITS(b))}; \
  }                                                                                              \
  CUDASIM_HOST_DEVICE CUDASIM_T __h##name##_nan(CUDASIM_T a, CUDASIM_T b) {                      \
    return __hisnan(a) || __hisnan(b) ? CUDASIM_T(CUDASIM_RAW{0x7fff}) : __h##name(a, b);        \
  }                                                                                              \
  CUDASIM_BINARY2(__h##name##2, __h##name)                                                       \
  CUDASIM_BINARY2(__h##name##2_nan, __h##name##_nan)
CUDASIM_EXTREME(max, &)
CUDASIM_EXTREME(min, |)
#undef CUDASIM_EXTREME

#define CUDASIM_OPERATOR(T, op, function)                                              \
  CUDASIM_HOST_DEVICE T operator op(const T& a, const T& b) { return function(a, b); } \
  CUDASIM_HOST_DEVICE T& operator op## = (T & a, const T& b) { return a = function(a, b); }
#define CUDASIM_STEP(T, op, function, one)                                  \
  CUDASIM_HOST_DEVICE T& operator op(T& a) { return a = function(a, one); } \
  CUDASIM_HOST_DEVICE T operator op(T& a, int) {                            \
    const T old = a;                                                        \
    a = function(old, one);                                                 \
    return old;                                                             \
  }
#define CUDASIM_OPERATORS(T, two, divide, test, one)                                           \
  CUDASIM_OPERATOR(T, +, __hadd##two)                                                          \
  CUDASIM_OPERATOR(T, -, __hsub##two)                                                          \
  CUDASIM_OPERATOR(T, *, __hmul##two)                                                          \
  CUDASIM_OPERATOR(T, /, divide)                                                               \
  CUDASIM_STEP(T, ++, __hadd##two, one)                                                        \
  CUDASIM_STEP(T, --, __hsub##two, one)                                                        \
  CUDASIM_HOST_DEVICE T operator+(const T& a) { return a; }                                    \
  CUDASIM_HOST_DEVICE T operator-(const T& a) { return __hneg##two(a); }                       \
  CUDASIM_HOST_DEVICE bool operator==(const T& a, const T& b) { return test##eq##two(a, b); }  \
  CUDASIM_HOST_DEVICE bool operator!=(const T& a, const T& b) { return test##neu##two(a, b); } \
  CUDASIM_HOST_DEVICE bool operator<(const T& a, const T& b) { return test##lt##two(a, b); }   \
  CUDASIM_HOST_DEVICE bool operator<=(const T& a, const T& b) { return test##le##two(a, b); }  \
  CUDASIM_HOST_DEVICE bool operator>(const T& a, const T& b) { return test##gt##two(a, b); }   \
  CUDASIM_HOST_DEVICE bool operator>=(const T& a, const T& b) { return test##ge##two(a, b); }
#ifndef CUDASIM_NO_OPERATORS
CUDASIM_OPERATORS(CUDASIM_T, , __hdiv, __h, CUDASIM_NARROW(1.0f))
#endif
#ifndef CUDASIM_NO_OPERATORS2
CUDASIM_OPERATORS(CUDASIM_T2, 2, __h2div, __hb,
                  CUDASIM_T2(CUDASIM_NARROW(1.0f), CUDASIM_NARROW(1.0f)))
#endif
#undef CUDASIM_OPERATORS
#undef CUDASIM_STEP
#undef CUDASIM_OPERATOR
#undef CUDASIM_BINARY2

#ifdef __CUDA__
#include "kernels16.h"
#endif

#undef CUDASIM_NARROW
#undef CUDASIM_WIDE

// The next type defines these again.
#undef CUDASIM_T
#undef CUDASIM_T2
#undef CUDASIM_RAW
#undef CUDASIM_RAW2
#undef CUDASIM_OTHER
#undef CUDASIM_FORMAT
#undef CUDASIM_NO_CONVERSIONS
#undef CUDASIM_DIRECTED
#undef CUDASIM_PTX
#undef CUDASIM_LEAST
#undef CUDASIM_LEAST_FOR_FMA
#undef CUDASIM_NO_OPERATORS
#undef CUDASIM_NO_OPERATORS2
