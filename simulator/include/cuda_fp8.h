// Floats of 8 bits, which only store and convert. E4M3 has no infinity; E5M2 is a half's top byte.
#pragma once

#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"

using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

namespace cudasim {

using E4m3Format = FloatFormat<4, 3, false>;
using E5m2Format = FloatFormat<5, 2>;

}  // namespace cudasim

CUDASIM_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x,
                                                              __nv_saturation_t saturation,
                                                              __nv_fp8_interpretation_t format) {
  const auto mode = cudasim::RoundingMode::rn;
  const bool saturate = saturation == __NV_SATFINITE;
  return static_cast<__nv_fp8_storage_t>(format == __NV_E4M3
                                             ? cudasim::E4m3Format::encode(x, mode, saturate)
                                             : cudasim::E5m2Format::encode(x, mode, saturate));
}

CUDASIM_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_double2_to_fp8x2(
    double2 v, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
  return static_cast<__nv_fp8x2_storage_t>(__nv_cvt_double_to_fp8(v.x, saturation, format) |
                                           __nv_cvt_double_to_fp8(v.y, saturation, format) << 8);
}

CUDASIM_HOST_DEVICE __nv_fp8x2_storage_t
__nv_cvt_float2_to_fp8x2(float2 v, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
  if (saturation == __NV_SATFINITE && format == __NV_E4M3) {
    CUDASIM_RETURN_PTX(89, unsigned short, "=h"(result), "cvt.rn.satfinite.e4m3x2.f32 %0, %2, %1;",
                       "f"(v.x), "f"(v.y))
  }
  if (saturation == __NV_SATFINITE && format == __NV_E5M2) {
    CUDASIM_RETURN_PTX(89, unsigned short, "=h"(result), "cvt.rn.satfinite.e5m2x2.f32 %0, %2, %1;",
                       "f"(v.x), "f"(v.y))
  }
  return __nv_cvt_double2_to_fp8x2({v.x, v.y}, saturation, format);
}

#define CUDASIM_TO_FP8(name, From, as_float)                                    \
  CUDASIM_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(              \
      From x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    return static_cast<__nv_fp8_storage_t>(                                     \
        __nv_cvt_float2_to_fp8x2({as_float(x), 0}, saturation, format));        \
  }
#define CUDASIM_TO_FP8X2(name, From, as_floats)                                 \
  CUDASIM_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##name##_to_fp8x2(          \
      From v, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    return __nv_cvt_float2_to_fp8x2(as_floats(v), saturation, format);          \
  }
CUDASIM_TO_FP8(float, float, float)
CUDASIM_TO_FP8(halfraw, __half_raw, __half2float)
CUDASIM_TO_FP8(bfloat16raw, __nv_bfloat16_raw, __bfloat162float)
CUDASIM_TO_FP8X2(halfraw2, __half2_raw, __half22float2)
CUDASIM_TO_FP8X2(bfloat16raw2, __nv_bfloat162_raw, __bfloat1622float2)
#undef CUDASIM_TO_FP8X2
#undef CUDASIM_TO_FP8

CUDASIM_HOST_DEVICE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t bits,
                                                           __nv_fp8_interpretation_t format) {
  if (format == __NV_E4M3) {
    CUDASIM_RETURN_PTX(89, __half2_raw, "=r"(reinterpret_cast<unsigned&>(result)),
                       "cvt.rn.f16x2.e4m3x2 %0, %1;", "h"(bits))
    return __floats2half2_rn(cudasim::E4m3Format::decode(bits & 0xff),
                             cudasim::E4m3Format::decode(bits >> 8));
  }
  CUDASIM_RETURN_PTX(89, __half2_raw, "=r"(reinterpret_cast<unsigned&>(result)),
                     "cvt.rn.f16x2.e5m2x2 %0, %1;", "h"(bits))
  return __floats2half2_rn(cudasim::E5m2Format::decode(bits & 0xff),
                           cudasim::E5m2Format::decode(bits >> 8));
}

CUDASIM_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits,
                                                       __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8x2_to_halfraw2(bits, format).x};
}

// Every conversion is explicit, and saturates.
// clang-format off
#define CUDASIM_FP8_TO(Integer)                                            \
  CUDASIM_HOST_DEVICE explicit operator Integer() const {                  \
    return cudasim::saturating_cast<Integer>(static_cast<float>(*this));   \
  }
#define CUDASIM_FP8_BOTH_WAYS(T, Integer) \
  CUDASIM_FP8_TO(Integer)                 \
  CUDASIM_HOST_DEVICE explicit T(Integer x) : T(static_cast<float>(x)) {}

#define CUDASIM_FP8_TYPES(T, T2, T4, format)                                                       \
  struct T {                                                                                       \
    __nv_fp8_storage_t __x;                                                                        \
                                                                                                   \
    T() = default;                                                                                 \
    CUDASIM_HOST_DEVICE explicit T(float x)                                                        \
        : __x(__nv_cvt_float_to_fp8(x, __NV_SATFINITE, format)) {}                                 \
    CUDASIM_HOST_DEVICE explicit T(double x)                                                       \
        : __x(__nv_cvt_double_to_fp8(x, __NV_SATFINITE, format)) {}                                \
    CUDASIM_HOST_DEVICE explicit T(__half x) : T(__half2float(x)) {}                               \
    CUDASIM_HOST_DEVICE explicit T(__nv_bfloat16 x) : T(__bfloat162float(x)) {}                    \
    CUDASIM_HOST_DEVICE explicit operator __half() const {                                         \
      return __nv_cvt_fp8_to_halfraw(__x, format);                                                 \
    }                                                                                              \
    CUDASIM_HOST_DEVICE explicit operator float() const {                                          \
      return __half2float(__nv_cvt_fp8_to_halfraw(__x, format));                                   \
    }                                                                                              \
    CUDASIM_HOST_DEVICE explicit operator double() const { return static_cast<float>(*this); }     \
    CUDASIM_HOST_DEVICE explicit operator __nv_bfloat16() const {                                  \
      return __float2bfloat16(static_cast<float>(*this));                                          \
    }                                                                                              \
    CUDASIM_HOST_DEVICE explicit operator bool() const { return (__x & 0x7f) != 0; }               \
    CUDASIM_FP8_TO(char)                                                                           \
    CUDASIM_FP8_TO(signed char)                                                                    \
    CUDASIM_FP8_TO(unsigned char)                                                                  \
    CUDASIM_FP8_BOTH_WAYS(T, short)                                                                \
    CUDASIM_FP8_BOTH_WAYS(T, unsigned short)                                                       \
    CUDASIM_FP8_BOTH_WAYS(T, int)                                                                  \
    CUDASIM_FP8_BOTH_WAYS(T, unsigned)                                                             \
    CUDASIM_FP8_BOTH_WAYS(T, long)                                                                 \
    CUDASIM_FP8_BOTH_WAYS(T, unsigned long)                                                        \
    CUDASIM_FP8_BOTH_WAYS(T, long long)                                                            \
    CUDASIM_FP8_BOTH_WAYS(T, unsigned long long)                                                   \
  };                                                                                               \
                                                                                                   \
  struct T2 {                                                                                      \
    __nv_fp8x2_storage_t __x;                                                                      \
                                                                                                   \
    T2() = default;                                                                                \
    CUDASIM_HOST_DEVICE explicit T2(float2 v)                                                      \
        : __x(__nv_cvt_float2_to_fp8x2(v, __NV_SATFINITE, format)) {}                              \
    CUDASIM_HOST_DEVICE explicit T2(double2 v)                                                     \
        : __x(__nv_cvt_double2_to_fp8x2(v, __NV_SATFINITE, format)) {}                             \
    CUDASIM_HOST_DEVICE explicit T2(__half2 v) : T2(__half22float2(v)) {}                          \
    CUDASIM_HOST_DEVICE explicit T2(__nv_bfloat162 v) : T2(__bfloat1622float2(v)) {}               \
    CUDASIM_HOST_DEVICE explicit operator __half2() const {                                        \
      return __nv_cvt_fp8x2_to_halfraw2(__x, format);                                              \
    }                                                                                              \
    CUDASIM_HOST_DEVICE explicit operator float2() const {                                         \
      return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, format));                              \
    }                                                                                              \
  };                                                                                               \
                                                                                                   \
  struct T4 {                                                                                      \
    __nv_fp8x4_storage_t __x;                                                                      \
                                                                                                   \
    T4() = default;                                                                                \
    CUDASIM_HOST_DEVICE explicit T4(float4 v)                                                      \
        : __x(joined(T2(float2{v.x, v.y}), T2(float2{v.z, v.w}))) {}                               \
    CUDASIM_HOST_DEVICE explicit T4(double4 v)                                                     \
        : __x(joined(T2(double2{v.x, v.y}), T2(double2{v.z, v.w}))) {}                             \
    CUDASIM_HOST_DEVICE explicit T4(__half2 low, __half2 high) : __x(joined(T2(low), T2(high))) {} \
    CUDASIM_HOST_DEVICE explicit T4(__nv_bfloat162 low, __nv_bfloat162 high)                       \
        : __x(joined(T2(low), T2(high))) {}                                                        \
    CUDASIM_HOST_DEVICE explicit operator float4() const {                                         \
      const unsigned bits = __x;                                                                   \
      const float2 low = __half22float2(__nv_cvt_fp8x2_to_halfraw2(bits & 0xffff, format));        \
      const float2 high = __half22float2(__nv_cvt_fp8x2_to_halfraw2(bits >> 16, format));          \
      return {low.x, low.y, high.x, high.y};                                                       \
    }                                                                                              \
                                                                                                   \
   private:                                                                                        \
    static CUDASIM_HOST_DEVICE unsigned joined(T2 low, T2 high) {                                  \
      return low.__x | unsigned{high.__x} << 16;                                                   \
    }                                                                                              \
  };
// clang-format on
CUDASIM_FP8_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
CUDASIM_FP8_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)
#undef CUDASIM_FP8_TYPES
#undef CUDASIM_FP8_BOTH_WAYS
#undef CUDASIM_FP8_TO
