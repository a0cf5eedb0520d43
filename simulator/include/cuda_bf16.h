// bfloat16: the 8 exponent bits of a float, and 7 fraction bits.
#pragma once

// By which programs tell that they have the type.
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#include "cuda_fp16.h"

namespace cudasim {

struct Bfloat16Format : FloatFormat<8, 7> {
  static CUDASIM_HOST_DEVICE float to_float(unsigned short bits) {
    return __builtin_bit_cast(float, unsigned{bits} << 16);
  }
  CUDASIM_FLOAT16_ROUNDING(rn, "cvt.rn.bf16", 80, 90)
  CUDASIM_FLOAT16_ROUNDING(rz, "cvt.rz.bf16", 80, 90)
  CUDASIM_FLOAT16_ROUNDING(rd, "cvt.rm.bf16", 90, 90)
  CUDASIM_FLOAT16_ROUNDING(ru, "cvt.rp.bf16", 90, 90)
};

}  // namespace cudasim

#define CUDASIM_T __nv_bfloat16
#define CUDASIM_T2 __nv_bfloat162
#define CUDASIM_RAW __nv_bfloat16_raw
#define CUDASIM_RAW2 __nv_bfloat162_raw
#define CUDASIM_OTHER __half
#define CUDASIM_FORMAT cudasim::Bfloat16Format
#define CUDASIM_DIRECTED CUDASIM_INTRINSIC
#define CUDASIM_PTX "bf16"
#define CUDASIM_LEAST 90
#define CUDASIM_LEAST_FOR_FMA 80
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define CUDASIM_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define CUDASIM_NO_OPERATORS
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define CUDASIM_NO_OPERATORS2
#endif

#include "cudasim/floats/types16.h"

CUDASIM_FLOAT16_CONVERSIONS(bfloat16, __nv_bfloat16, __nv_bfloat162)

#include "cudasim/floats/arithmetic16.h"

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

#ifndef __CUDA_NO_HALF_CONVERSIONS__
CUDASIM_HOST_DEVICE __half::__half(__nv_bfloat16 other) : __half(__bfloat162float(other)) {}
#endif
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
CUDASIM_HOST_DEVICE __nv_bfloat16::__nv_bfloat16(__half other)
    : __nv_bfloat16(__half2float(other)) {}
#endif

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
