// Atomic functions, for the same types as in CUDA.
#pragma once

#include "vector_types.h"

// `kind` is the asm constraint of a register that holds a T. These are templates only so that a
// program's own atomicAdd(double*, double), written for old GPUs, takes precedence.
#define CUDASIM_ATOMIC(name, instruction, T, kind) \
  template <class = void>                          \
  CUDASIM_INTRINSIC T name(T* address, T value) {  \
    T old;                                         \
    __asm__ volatile(instruction " %0, [%1], %2;"  \
                     : "=" kind(old)               \
                     : "l"(address), kind(value)   \
                     : "memory");                  \
    return old;                                    \
  }
#define CUDASIM_ATOMIC_CAS(name, instruction, T, kind)           \
  template <class = void>                                        \
  CUDASIM_INTRINSIC T name(T* address, T expected, T value) {    \
    T old;                                                       \
    __asm__ volatile(instruction " %0, [%1], %2, %3;"            \
                     : "=" kind(old)                             \
                     : "l"(address), kind(expected), kind(value) \
                     : "memory");                                \
    return old;                                                  \
  }
#define CUDASIM_ATOMIC_SUB(name, instruction, T, kind) \
  template <class = void>                              \
  CUDASIM_INTRINSIC T name(T* address, T value) {      \
    T old;                                             \
    __asm__ volatile(instruction " %0, [%1], %2;"      \
                     : "=" kind(old)                   \
                     : "l"(address), kind(0u - value)  \
                     : "memory");                      \
    return old;                                        \
  }
#define CUDASIM_SCOPES(define, name, operation, ...)           \
  define(name, "atom." operation, __VA_ARGS__)                 \
      define(name##_block, "atom.cta." operation, __VA_ARGS__) \
          define(name##_system, "atom.sys." operation, __VA_ARGS__)
#define CUDASIM_BITWISE(define, name, operation)                \
  CUDASIM_SCOPES(define, name, operation ".b32", int, "r")      \
  CUDASIM_SCOPES(define, name, operation ".b32", unsigned, "r") \
  CUDASIM_SCOPES(define, name, operation ".b64", unsigned long long, "l")
#define CUDASIM_LOGICAL(name, operation)           \
  CUDASIM_BITWISE(CUDASIM_ATOMIC, name, operation) \
  CUDASIM_SCOPES(CUDASIM_ATOMIC, name, operation ".b64", long long, "l")
#define CUDASIM_ARITHMETIC(name, operation)                             \
  CUDASIM_SCOPES(CUDASIM_ATOMIC, name, operation ".s32", int, "r")      \
  CUDASIM_SCOPES(CUDASIM_ATOMIC, name, operation ".u32", unsigned, "r") \
  CUDASIM_SCOPES(CUDASIM_ATOMIC, name, operation ".u64", unsigned long long, "l")

CUDASIM_ARITHMETIC(atomicAdd, "add")
CUDASIM_SCOPES(CUDASIM_ATOMIC, atomicAdd, "add.f32", float, "f")
CUDASIM_SCOPES(CUDASIM_ATOMIC, atomicAdd, "add.f64", double, "d")
CUDASIM_SCOPES(CUDASIM_ATOMIC_SUB, atomicSub, "add.s32", int, "r")
CUDASIM_SCOPES(CUDASIM_ATOMIC_SUB, atomicSub, "add.u32", unsigned, "r")
CUDASIM_ARITHMETIC(atomicMin, "min")
CUDASIM_SCOPES(CUDASIM_ATOMIC, atomicMin, "min.s64", long long, "l")
CUDASIM_ARITHMETIC(atomicMax, "max")
CUDASIM_SCOPES(CUDASIM_ATOMIC, atomicMax, "max.s64", long long, "l")
CUDASIM_SCOPES(CUDASIM_ATOMIC, atomicInc, "inc.u32", unsigned, "r")
CUDASIM_SCOPES(CUDASIM_ATOMIC, atomicDec, "dec.u32", unsigned, "r")
CUDASIM_LOGICAL(atomicAnd, "and")
CUDASIM_LOGICAL(atomicOr, "or")
CUDASIM_LOGICAL(atomicXor, "xor")
CUDASIM_BITWISE(CUDASIM_ATOMIC, atomicExch, "exch")
CUDASIM_SCOPES(CUDASIM_ATOMIC, atomicExch, "exch.b32", float, "f")
CUDASIM_BITWISE(CUDASIM_ATOMIC_CAS, atomicCAS, "cas")
CUDASIM_ATOMIC_CAS(atomicCAS, "atom.cas.b16", unsigned short, "h")

// Each component is atomic by itself, and the vector as a whole is not.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#define CUDASIM_VECTOR_ADD(name)                                                 \
  CUDASIM_INTRINSIC float2 name(float2* to, float2 value) {                      \
    return {name(&to->x, value.x), name(&to->y, value.y)};                       \
  }                                                                              \
  CUDASIM_INTRINSIC float4 name(float4* to, float4 value) {                      \
    return {name(&to->x, value.x), name(&to->y, value.y), name(&to->z, value.z), \
            name(&to->w, value.w)};                                              \
  }
CUDASIM_VECTOR_ADD(atomicAdd)
CUDASIM_VECTOR_ADD(atomicAdd_block)
CUDASIM_VECTOR_ADD(atomicAdd_system)
#undef CUDASIM_VECTOR_ADD
#endif

#undef CUDASIM_ARITHMETIC
#undef CUDASIM_LOGICAL
#undef CUDASIM_BITWISE
#undef CUDASIM_SCOPES
#undef CUDASIM_ATOMIC_SUB
#undef CUDASIM_ATOMIC_CAS
#undef CUDASIM_ATOMIC
