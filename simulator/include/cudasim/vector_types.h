// CUDA's vector types (int2, float4 ...), their make_ functions, and dim3.
#pragma once

#include "qualifiers.h"

// Two or four components are aligned to their whole size, up to 16 bytes, so that a GPU can move
// them with one instruction. One or three are aligned like a single component.
#define CUDASIM_VECTOR_TYPES(name, T)                                                       \
  struct name##1 { T x; };                                                                  \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                        \
  struct name##3 { T x, y, z; };                                                            \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };             \
  CUDASIM_HOST_DEVICE constexpr name##1 make_##name##1(T x) { return {x}; }                 \
  CUDASIM_HOST_DEVICE constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  CUDASIM_HOST_DEVICE constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  CUDASIM_HOST_DEVICE constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

CUDASIM_VECTOR_TYPES(char, signed char)
CUDASIM_VECTOR_TYPES(uchar, unsigned char)
CUDASIM_VECTOR_TYPES(short, short)
CUDASIM_VECTOR_TYPES(ushort, unsigned short)
CUDASIM_VECTOR_TYPES(int, int)
CUDASIM_VECTOR_TYPES(uint, unsigned int)
CUDASIM_VECTOR_TYPES(long, long)
CUDASIM_VECTOR_TYPES(ulong, unsigned long)
CUDASIM_VECTOR_TYPES(longlong, long long)
CUDASIM_VECTOR_TYPES(ulonglong, unsigned long long)
CUDASIM_VECTOR_TYPES(float, float)
CUDASIM_VECTOR_TYPES(double, double)
#undef CUDASIM_VECTOR_TYPES

// CUDA 13 spells out the alignment of the 32-byte vectors.
#define CUDASIM_WIDE_VECTOR_TYPE(name, T, bytes) \
  struct alignas(bytes) name {                   \
    T x, y, z, w;                                \
  };                                             \
  CUDASIM_HOST_DEVICE constexpr name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }

CUDASIM_WIDE_VECTOR_TYPE(long4_16a, long, 16)
CUDASIM_WIDE_VECTOR_TYPE(long4_32a, long, 32)
CUDASIM_WIDE_VECTOR_TYPE(ulong4_16a, unsigned long, 16)
CUDASIM_WIDE_VECTOR_TYPE(ulong4_32a, unsigned long, 32)
CUDASIM_WIDE_VECTOR_TYPE(longlong4_16a, long long, 16)
CUDASIM_WIDE_VECTOR_TYPE(longlong4_32a, long long, 32)
CUDASIM_WIDE_VECTOR_TYPE(ulonglong4_16a, unsigned long long, 16)
CUDASIM_WIDE_VECTOR_TYPE(ulonglong4_32a, unsigned long long, 32)
CUDASIM_WIDE_VECTOR_TYPE(double4_16a, double, 16)
CUDASIM_WIDE_VECTOR_TYPE(double4_32a, double, 32)
#undef CUDASIM_WIDE_VECTOR_TYPE

namespace cudasim {
enum class Builtin { thread_index, block_index, block_size, grid_size };
template <Builtin>
struct BuiltinVector;  // the type of threadIdx and its kin
}  // namespace cudasim

struct dim3 {
  unsigned int x, y, z;

  CUDASIM_HOST_DEVICE constexpr dim3(unsigned int width = 1, unsigned int height = 1,
                                     unsigned int depth = 1)
      : x(width), y(height), z(depth) {}
  CUDASIM_HOST_DEVICE constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  template <cudasim::Builtin which>
  CUDASIM_INTRINSIC dim3(cudasim::BuiltinVector<which> size) : x(size.x), y(size.y), z(size.z) {}
  CUDASIM_HOST_DEVICE constexpr operator uint3() const { return {x, y, z}; }
};
