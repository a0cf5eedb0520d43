// The DPX intrinsics, for dynamic programming: minima and maxima fused with an addition or a third
// operand, of words or of both their halves. The _relu forms raise a negative result to 0.
#pragma once

#include "math.h"

namespace cudasim {
CUDASIM_INTRINSIC unsigned wrapping_add(unsigned a, unsigned b) { return a + b; }
}  // namespace cudasim

#define CUDASIM_FUSED(which, type, T, pick, add)                                           \
  CUDASIM_INTRINSIC T __vi##which##3_##type(T a, T b, T c) { return pick(pick(a, b), c); } \
  CUDASIM_INTRINSIC T __viadd##which##_##type(T a, T b, T c) { return pick(T(add(a, b)), c); }
#define CUDASIM_RELU(which, type, T, pick, larger)                                            \
  CUDASIM_INTRINSIC T __vi##which##_##type##_relu(T a, T b) { return larger(pick(a, b), 0); } \
  CUDASIM_INTRINSIC T __vi##which##3_##type##_relu(T a, T b, T c) {                           \
    return larger(__vi##which##3_##type(a, b, c), 0);                                         \
  }                                                                                           \
  CUDASIM_INTRINSIC T __viadd##which##_##type##_relu(T a, T b, T c) {                         \
    return larger(__viadd##which##_##type(a, b, c), 0);                                       \
  }
// These also tell whether the first operand won.
#define CUDASIM_TELLING_WORD(which, type, T)                         \
  CUDASIM_INTRINSIC T __vib##which##_##type(T a, T b, bool* first) { \
    *first = which(a, b) == a;                                       \
    return which(a, b);                                              \
  }
#define CUDASIM_TELLING_HALVES(which, type, pick)                                            \
  CUDASIM_INTRINSIC unsigned __vib##which##_##type(unsigned a, unsigned b, bool* first_high, \
                                                   bool* first_low) {                        \
    const unsigned picked = pick(a, b);                                                      \
    *first_high = (picked ^ a) >> 16 == 0;                                                   \
    *first_low = (picked ^ a) << 16 == 0;                                                    \
    return picked;                                                                           \
  }
#define CUDASIM_DPX(which)                                          \
  CUDASIM_FUSED(which, s32, int, which, cudasim::wrapping_add)      \
  CUDASIM_FUSED(which, u32, unsigned, which, cudasim::wrapping_add) \
  CUDASIM_FUSED(which, s16x2, unsigned, __v##which##s2, __vadd2)    \
  CUDASIM_FUSED(which, u16x2, unsigned, __v##which##u2, __vadd2)    \
  CUDASIM_RELU(which, s32, int, which, max)                         \
  CUDASIM_RELU(which, s16x2, unsigned, __v##which##s2, __vmaxs2)    \
  CUDASIM_TELLING_WORD(which, s32, int)                             \
  CUDASIM_TELLING_WORD(which, u32, unsigned)                        \
  CUDASIM_TELLING_HALVES(which, s16x2, __v##which##s2)              \
  CUDASIM_TELLING_HALVES(which, u16x2, __v##which##u2)

CUDASIM_DPX(min)
CUDASIM_DPX(max)

#undef CUDASIM_DPX
#undef CUDASIM_TELLING_HALVES
#undef CUDASIM_TELLING_WORD
#undef CUDASIM_RELU
#undef CUDASIM_FUSED
