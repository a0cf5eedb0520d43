// Loads and stores of global memory that say how to cache the data: __ldg, __stcs and their kin.
#pragma once

#include <type_traits>

#include "vector_types.h"

namespace cudasim {

// T, if one instruction can move it.
template <class T>
using OneAccess = std::enable_if_t<sizeof(T) == alignof(T) && sizeof(T) <= 16, T>;

}  // namespace cudasim

#define CUDASIM_HINTED_LOAD(name, instruction)                                            \
  template <class T>                                                                      \
  CUDASIM_INTRINSIC cudasim::OneAccess<T> name(const T* from) {                           \
    if constexpr (sizeof(T) == 1) {                                                       \
      unsigned short bits;                                                                \
      __asm__ volatile(instruction ".u8 %0, [%1];" : "=h"(bits) : "l"(from) : "memory");  \
      return __builtin_bit_cast(T, static_cast<unsigned char>(bits));                     \
    } else if constexpr (sizeof(T) == 2) {                                                \
      unsigned short bits;                                                                \
      __asm__ volatile(instruction ".u16 %0, [%1];" : "=h"(bits) : "l"(from) : "memory"); \
      return __builtin_bit_cast(T, bits);                                                 \
    } else if constexpr (sizeof(T) == 4) {                                                \
      unsigned bits;                                                                      \
      __asm__ volatile(instruction ".u32 %0, [%1];" : "=r"(bits) : "l"(from) : "memory"); \
      return __builtin_bit_cast(T, bits);                                                 \
    } else if constexpr (sizeof(T) == 8) {                                                \
      unsigned long long bits;                                                            \
      __asm__ volatile(instruction ".u64 %0, [%1];" : "=l"(bits) : "l"(from) : "memory"); \
      return __builtin_bit_cast(T, bits);                                                 \
    } else {                                                                              \
      uint4 bits;                                                                         \
      __asm__ volatile(instruction ".v4.u32 {%0, %1, %2, %3}, [%4];"                      \
                       : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)           \
                       : "l"(from)                                                        \
                       : "memory");                                                       \
      return __builtin_bit_cast(T, bits);                                                 \
    }                                                                                     \
  }
CUDASIM_HINTED_LOAD(__ldg, "ld.global.nc")
CUDASIM_HINTED_LOAD(__ldca, "ld.global.ca")
CUDASIM_HINTED_LOAD(__ldcg, "ld.global.cg")
CUDASIM_HINTED_LOAD(__ldcs, "ld.global.cs")
CUDASIM_HINTED_LOAD(__ldcv, "ld.global.cv")
CUDASIM_HINTED_LOAD(__ldlu, "ld.global.lu")
#undef CUDASIM_HINTED_LOAD

#define CUDASIM_HINTED_STORE(name, instruction)                                              \
  template <class T>                                                                         \
  CUDASIM_INTRINSIC void name(T* to, cudasim::OneAccess<T> value) {                          \
    if constexpr (sizeof(T) == 1) {                                                          \
      const unsigned short bits = __builtin_bit_cast(unsigned char, value);                  \
      __asm__ volatile(instruction ".u8 [%0], %1;" ::"l"(to), "h"(bits) : "memory");         \
    } else if constexpr (sizeof(T) == 2) {                                                   \
      const auto bits = __builtin_bit_cast(unsigned short, value);                           \
      __asm__ volatile(instruction ".u16 [%0], %1;" ::"l"(to), "h"(bits) : "memory");        \
    } else if constexpr (sizeof(T) == 4) {                                                   \
      const auto bits = __builtin_bit_cast(unsigned, value);                                 \
      __asm__ volatile(instruction ".u32 [%0], %1;" ::"l"(to), "r"(bits) : "memory");        \
    } else if constexpr (sizeof(T) == 8) {                                                   \
      const auto bits = __builtin_bit_cast(unsigned long long, value);                       \
      __asm__ volatile(instruction ".u64 [%0], %1;" ::"l"(to), "l"(bits) : "memory");        \
    } else {                                                                                 \
      const auto bits = __builtin_bit_cast(uint4, value);                                    \
      __asm__ volatile(instruction ".v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(bits.x), \
                       "r"(bits.y), "r"(bits.z), "r"(bits.w)                                 \
                       : "memory");                                                          \
    }                                                                                        \
  }
CUDASIM_HINTED_STORE(__stcg, "st.global.cg")
CUDASIM_HINTED_STORE(__stcs, "st.global.cs")
CUDASIM_HINTED_STORE(__stwb, "st.global.wb")
CUDASIM_HINTED_STORE(__stwt, "st.global.wt")
#undef CUDASIM_HINTED_STORE

// For cuda::annotated_ptr. A caching policy changes only speed.
CUDASIM_INTRINSIC void* __nv_associate_access_property(const void* pointer, unsigned long long) {
  return const_cast<void*>(pointer);
}
