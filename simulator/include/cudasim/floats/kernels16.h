// What only kernels can do with a 16-bit float: fused products, maths, shuffles and atomics. It is
// part of arithmetic16.h. CUDASIM_LEAST_FOR_FMA is the first architecture with fused products.

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 10 * CUDASIM_LEAST_FOR_FMA
CUDASIM_INTRINSIC CUDASIM_T __hfma(CUDASIM_T a, CUDASIM_T b, CUDASIM_T c) {
  CUDASIM_RAW result{};
  __asm__("fma.rn." CUDASIM_PTX " %0, %1, %2, %3;"
          : "=h"(result.x)
          : "h"(CUDASIM_BITS(a)), "h"(CUDASIM_BITS(b)), "h"(CUDASIM_BITS(c)));
  return result;
}
CUDASIM_INTRINSIC CUDASIM_T __hfma_sat(CUDASIM_T a, CUDASIM_T b, CUDASIM_T c) {
  return cudasim::saturated(__hfma(a, b, c));
}
CUDASIM_INTRINSIC CUDASIM_T __hfma_relu(CUDASIM_T a, CUDASIM_T b, CUDASIM_T c) {
  return __hmax_nan(__hfma(a, b, c), CUDASIM_RAW{0});
}

#define CUDASIM_TERNARY2(name, single)                                          \
  CUDASIM_INTRINSIC CUDASIM_T2 name(CUDASIM_T2 a, CUDASIM_T2 b, CUDASIM_T2 c) { \
    return {single(a.x, b.x, c.x), single(a.y, b.y, c.y)};                      \
  }
CUDASIM_TERNARY2(__hfma2, __hfma)
CUDASIM_TERNARY2(__hfma2_sat, __hfma_sat)
CUDASIM_TERNARY2(__hfma2_relu, __hfma_relu)
#undef CUDASIM_TERNARY2

// a * b + c, where each pair is a complex number.
CUDASIM_INTRINSIC CUDASIM_T2 __hcmadd(CUDASIM_T2 a, CUDASIM_T2 b, CUDASIM_T2 c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}
#endif

#define CUDASIM_FUNCTION(name, of_float)              \
  CUDASIM_INTRINSIC CUDASIM_T h##name(CUDASIM_T a) {  \
    return CUDASIM_NARROW(of_float(CUDASIM_WIDE(a))); \
  }                                                   \
  CUDASIM_INTRINSIC CUDASIM_T2 h2##name(CUDASIM_T2 a) { return {h##name(a.x), h##name(a.y)}; }
CUDASIM_FUNCTION(ceil, ceilf)
CUDASIM_FUNCTION(floor, floorf)
CUDASIM_FUNCTION(trunc, truncf)
CUDASIM_FUNCTION(rint, rintf)
CUDASIM_FUNCTION(rcp, __frcp_rn)
CUDASIM_FUNCTION(sqrt, sqrtf)
CUDASIM_FUNCTION(rsqrt, rsqrtf)
CUDASIM_FUNCTION(exp, expf)
CUDASIM_FUNCTION(exp2, exp2f)
CUDASIM_FUNCTION(exp10, exp10f)
CUDASIM_FUNCTION(log, logf)
CUDASIM_FUNCTION(log2, log2f)
CUDASIM_FUNCTION(log10, log10f)
CUDASIM_FUNCTION(sin, sinf)
CUDASIM_FUNCTION(cos, cosf)
CUDASIM_FUNCTION(tanh, tanhf)
CUDASIM_FUNCTION(tanh_approx, __tanhf)
#undef CUDASIM_FUNCTION

#define CUDASIM_SHUFFLE(name, Lane)                                                               \
  CUDASIM_INTRINSIC CUDASIM_T name(unsigned mask, CUDASIM_T value, Lane lane, int width = 32) {   \
    const unsigned bits = name(mask, unsigned{CUDASIM_BITS(value)}, lane, width);                 \
    return CUDASIM_RAW{static_cast<unsigned short>(bits)};                                        \
  }                                                                                               \
  CUDASIM_INTRINSIC CUDASIM_T2 name(unsigned mask, CUDASIM_T2 value, Lane lane, int width = 32) { \
    const unsigned bits = name(mask, __builtin_bit_cast(unsigned, value), lane, width);           \
    return __builtin_bit_cast(CUDASIM_T2, bits);                                                  \
  }
CUDASIM_SHUFFLE(__shfl_sync, int)
CUDASIM_SHUFFLE(__shfl_up_sync, unsigned)
CUDASIM_SHUFFLE(__shfl_down_sync, unsigned)
CUDASIM_SHUFFLE(__shfl_xor_sync, int)
#undef CUDASIM_SHUFFLE

// A GPU that cannot add the type retries until no other thread has changed the value in between.
// The first guess is not read from memory, since a plain read would race with those threads.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 10 * CUDASIM_LEAST
#define CUDASIM_ATOMIC_ADD(T, Bits, kind, type, add)                       \
  CUDASIM_INTRINSIC T atomicAdd(T* address, T value) {                     \
    Bits old;                                                              \
    __asm__ volatile("atom.add.noftz." type " %0, [%1], %2;"               \
                     : "=" kind(old)                                       \
                     : "l"(address), kind(__builtin_bit_cast(Bits, value)) \
                     : "memory");                                          \
    return __builtin_bit_cast(T, old);                                     \
  }
#else
#define CUDASIM_ATOMIC_ADD(T, Bits, kind, type, add)                                         \
  CUDASIM_INTRINSIC T atomicAdd(T* address, T value) {                                       \
    for (Bits guess = 0;;) {                                                                 \
      const T old = __builtin_bit_cast(T, guess), sum = add(old, value);                     \
      const Bits found =                                                                     \
          atomicCAS(reinterpret_cast<Bits*>(address), guess, __builtin_bit_cast(Bits, sum)); \
      if (found == guess) return old;                                                        \
      guess = found;                                                                         \
    }                                                                                        \
  }
#endif
CUDASIM_ATOMIC_ADD(CUDASIM_T, unsigned short, "h", CUDASIM_PTX, __hadd)
CUDASIM_ATOMIC_ADD(CUDASIM_T2, unsigned, "r", CUDASIM_PTX "x2", __hadd2)
#undef CUDASIM_ATOMIC_ADD
