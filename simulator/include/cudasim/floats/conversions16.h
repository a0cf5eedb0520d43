// The conversions of a 16-bit float. Their names hold the type's: `name` is half or bfloat16.
#pragma once

#include "../vector_types.h"
#include "formats.h"

#define CUDASIM_BITS(x) __builtin_bit_cast(unsigned short, x)

// A format's from_rn and its kin, with the first architectures that have an instruction for each.
#define CUDASIM_FLOAT16_ROUNDING(mode, instruction, least_for_float, least_for_double)             \
  static CUDASIM_HOST_DEVICE unsigned short from_##mode(float x) {                                 \
    CUDASIM_RETURN_PTX(least_for_float, unsigned short, "=h"(result), instruction ".f32 %0, %1;",  \
                       "f"(x))                                                                     \
    return encode(x, RoundingMode::mode);                                                          \
  }                                                                                                \
  static CUDASIM_HOST_DEVICE unsigned short from_##mode(double x) {                                \
    CUDASIM_RETURN_PTX(least_for_double, unsigned short, "=h"(result), instruction ".f64 %0, %1;", \
                       "d"(x))                                                                     \
    return encode(x, RoundingMode::mode);                                                          \
  }

// clang-format off
#define CUDASIM_FLOAT16_INTEGER_IN_MODE(name, T, integer, Integer, mode, round, FROM, TO) \
  FROM T __##integer##2##name##_##mode(Integer x) {                                       \
    return CUDASIM_RAW{CUDASIM_FORMAT::from_##mode(cudasim::without_rounding(x))};        \
  }                                                                                       \
  TO Integer __##name##2##integer##_##mode(T x) {                                         \
    return cudasim::saturating_cast<Integer>(round(__##name##2float(x)));                 \
  }

// Only kernels have some of these. CUDASIM_DIRECTED says who can round an integer other than to
// the nearest.
#define CUDASIM_FLOAT16_INTEGER(...)                                                        \
  CUDASIM_FLOAT16_INTEGER_IN_MODE(__VA_ARGS__, rz, , CUDASIM_DIRECTED, CUDASIM_HOST_DEVICE) \
  CUDASIM_FLOAT16_INTEGER_IN_MODE(__VA_ARGS__, rn, __builtin_rintf, CUDASIM_HOST_DEVICE,    \
                                  CUDASIM_INTRINSIC)                                        \
  CUDASIM_FLOAT16_INTEGER_IN_MODE(__VA_ARGS__, rd, __builtin_floorf, CUDASIM_DIRECTED,      \
                                  CUDASIM_INTRINSIC)                                        \
  CUDASIM_FLOAT16_INTEGER_IN_MODE(__VA_ARGS__, ru, __builtin_ceilf, CUDASIM_DIRECTED,       \
                                  CUDASIM_INTRINSIC)

#define CUDASIM_FLOAT16_FROM(function, T, From, mode) \
  CUDASIM_HOST_DEVICE T function(From x) { return CUDASIM_RAW{CUDASIM_FORMAT::from_##mode(x)}; }

#define CUDASIM_FLOAT16_CONVERSIONS(name, T, T2)                                                   \
  CUDASIM_HOST_DEVICE float __##name##2float(T x) {                                                \
    return CUDASIM_FORMAT::to_float(CUDASIM_BITS(x));                                              \
  }                                                                                                \
  CUDASIM_FLOAT16_FROM(__double2##name, T, double, rn)                                             \
  CUDASIM_FLOAT16_FROM(__float2##name, T, float, rn)                                               \
  CUDASIM_FLOAT16_FROM(__float2##name##_rn, T, float, rn)                                          \
  CUDASIM_FLOAT16_FROM(__float2##name##_rz, T, float, rz)                                          \
  CUDASIM_FLOAT16_FROM(__float2##name##_rd, T, float, rd)                                          \
  CUDASIM_FLOAT16_FROM(__float2##name##_ru, T, float, ru)                                          \
  CUDASIM_FLOAT16_INTEGER(name, T, short, short)                                                   \
  CUDASIM_FLOAT16_INTEGER(name, T, ushort, unsigned short)                                         \
  CUDASIM_FLOAT16_INTEGER(name, T, int, int)                                                       \
  CUDASIM_FLOAT16_INTEGER(name, T, uint, unsigned)                                                 \
  CUDASIM_FLOAT16_INTEGER(name, T, ll, long long)                                                  \
  CUDASIM_FLOAT16_INTEGER(name, T, ull, unsigned long long)                                        \
  CUDASIM_HOST_DEVICE signed char __##name##2char_rz(T x) {                                        \
    return cudasim::saturating_cast<signed char>(__##name##2float(x));                             \
  }                                                                                                \
  CUDASIM_HOST_DEVICE unsigned char __##name##2uchar_rz(T x) {                                     \
    return cudasim::saturating_cast<unsigned char>(__##name##2float(x));                           \
  }                                                                                                \
                                                                                                   \
  CUDASIM_HOST_DEVICE short __##name##_as_short(T x) { return __builtin_bit_cast(short, x); }      \
  CUDASIM_HOST_DEVICE unsigned short __##name##_as_ushort(T x) { return CUDASIM_BITS(x); }         \
  CUDASIM_HOST_DEVICE T __short_as_##name(short x) { return CUDASIM_RAW{CUDASIM_BITS(x)}; }        \
  CUDASIM_HOST_DEVICE T __ushort_as_##name(unsigned short x) { return CUDASIM_RAW{x}; }            \
                                                                                                   \
  CUDASIM_HOST_DEVICE T2 make_##name##2(T x, T y) { return {x, y}; }                               \
  CUDASIM_HOST_DEVICE T2 __halves2##name##2(T x, T y) { return {x, y}; }                           \
  CUDASIM_HOST_DEVICE T2 __##name##2##name##2(T x) { return {x, x}; }                              \
  CUDASIM_HOST_DEVICE T2 __float2##name##2_rn(float x) {                                           \
    return __##name##2##name##2(__float2##name(x));                                                \
  }                                                                                                \
  CUDASIM_HOST_DEVICE T2 __floats2##name##2_rn(float x, float y) {                                 \
    return {__float2##name(x), __float2##name(y)};                                                 \
  }                                                                                                \
  CUDASIM_HOST_DEVICE T2 __float22##name##2_rn(float2 v) {                                         \
    return {__float2##name(v.x), __float2##name(v.y)};                                             \
  }                                                                                                \
  CUDASIM_HOST_DEVICE float2 __##name##22float2(T2 v) {                                            \
    return {__##name##2float(v.x), __##name##2float(v.y)};                                         \
  }                                                                                                \
  CUDASIM_HOST_DEVICE float __low2float(T2 v) { return __##name##2float(v.x); }                    \
  CUDASIM_HOST_DEVICE float __high2float(T2 v) { return __##name##2float(v.y); }                   \
  CUDASIM_HOST_DEVICE T __low2##name(T2 v) { return v.x; }                                         \
  CUDASIM_HOST_DEVICE T __high2##name(T2 v) { return v.y; }                                        \
  CUDASIM_HOST_DEVICE T2 __low2##name##2(T2 v) { return {v.x, v.x}; }                              \
  CUDASIM_HOST_DEVICE T2 __high2##name##2(T2 v) { return {v.y, v.y}; }                             \
  CUDASIM_HOST_DEVICE T2 __lows2##name##2(T2 a, T2 b) { return {a.x, b.x}; }                       \
  CUDASIM_HOST_DEVICE T2 __highs2##name##2(T2 a, T2 b) { return {a.y, b.y}; }                      \
  CUDASIM_HOST_DEVICE T2 __lowhigh2highlow(T2 v) { return {v.y, v.x}; }
// clang-format on
