// The integer intrinsics that clang's headers leave to the toolkit.
#pragma once

#include "vector_types.h"

#define CUDASIM_TERNARY(name, instruction, T, Last)                                  \
  CUDASIM_INTRINSIC T name(T a, T b, Last c) {                                       \
    T result;                                                                        \
    __asm__(instruction " %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c)); \
    return result;                                                                   \
  }

CUDASIM_TERNARY(__fns, "fns.b32", unsigned, int)
CUDASIM_TERNARY(__funnelshift_l, "shf.l.wrap.b32", unsigned, unsigned)
CUDASIM_TERNARY(__funnelshift_lc, "shf.l.clamp.b32", unsigned, unsigned)
CUDASIM_TERNARY(__funnelshift_r, "shf.r.wrap.b32", unsigned, unsigned)
CUDASIM_TERNARY(__funnelshift_rc, "shf.r.clamp.b32", unsigned, unsigned)

CUDASIM_HOST_DEVICE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
CUDASIM_HOST_DEVICE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
CUDASIM_HOST_DEVICE unsigned long long __nv_bswap64(unsigned long long x) {
  return __builtin_bswap64(x);
}

// Each dot product takes words or vectors, signed or unsigned.
#define CUDASIM_DOT_OF(name, instruction, T, A, B)                        \
  CUDASIM_TERNARY(name, instruction, T, T)                                \
  CUDASIM_INTRINSIC T name(A a, B b, T sum) {                             \
    return name(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), sum); \
  }
#define CUDASIM_DOT(name, instruction, Vector)                     \
  CUDASIM_DOT_OF(name, instruction ".s32.s32", int, Vector, char4) \
  CUDASIM_DOT_OF(name, instruction ".u32.u32", unsigned, u##Vector, uchar4)
CUDASIM_DOT(__dp4a, "dp4a", char4)
CUDASIM_DOT(__dp2a_lo, "dp2a.lo", short2)
CUDASIM_DOT(__dp2a_hi, "dp2a.hi", short2)
#undef CUDASIM_DOT
#undef CUDASIM_DOT_OF
#undef CUDASIM_TERNARY
