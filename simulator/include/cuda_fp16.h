// IEEE half precision: 5 exponent bits and 10 fraction bits.
#pragma once

// By which programs tell that they have the type.
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#ifdef __CUDA__
#include "cuda_runtime.h"
#endif
#include "cudasim/floats/conversions16.h"

namespace cudasim {

struct HalfFormat : FloatFormat<5, 10> {
  static CUDASIM_HOST_DEVICE float to_float(unsigned short bits) {
    CUDASIM_RETURN_PTX(53, float, "=f"(result), "cvt.f32.f16 %0, %1;", "h"(bits))
    return decode(bits);
  }
  CUDASIM_FLOAT16_ROUNDING(rn, "cvt.rn.f16", 53, 53)
  CUDASIM_FLOAT16_ROUNDING(rz, "cvt.rz.f16", 53, 53)
  CUDASIM_FLOAT16_ROUNDING(rd, "cvt.rm.f16", 53, 53)
  CUDASIM_FLOAT16_ROUNDING(ru, "cvt.rp.f16", 53, 53)
};

}  // namespace cudasim

#define CUDASIM_T __half
#define CUDASIM_T2 __half2
#define CUDASIM_RAW __half_raw
#define CUDASIM_RAW2 __half2_raw
#define CUDASIM_OTHER __nv_bfloat16
#define CUDASIM_FORMAT cudasim::HalfFormat
#define CUDASIM_DIRECTED CUDASIM_HOST_DEVICE
#define CUDASIM_PTX "f16"
#define CUDASIM_LEAST 53
#define CUDASIM_LEAST_FOR_FMA 53
#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define CUDASIM_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_HALF_OPERATORS__
#define CUDASIM_NO_OPERATORS
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define CUDASIM_NO_OPERATORS2
#endif

#include "cudasim/floats/types16.h"

CUDASIM_FLOAT16_CONVERSIONS(half, __half, __half2)

#include "cudasim/floats/arithmetic16.h"

using half = __half;
using half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using __nv_half_raw = __half_raw;
using __nv_half2_raw = __half2_raw;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
