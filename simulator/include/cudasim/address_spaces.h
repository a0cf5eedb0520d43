// Which memory a pointer points into, and its address within that memory, as PTX wants it.
#pragma once

#include <stddef.h>

#include "qualifiers.h"

#define CUDASIM_IS_IN(name, space)                                              \
  CUDASIM_INTRINSIC unsigned name(const void* pointer) {                        \
    unsigned inside;                                                            \
    __asm__("{ .reg .pred p; isspacep." space " p, %1; selp.u32 %0, 1, 0, p; }" \
            : "=r"(inside)                                                      \
            : "l"(pointer));                                                    \
    return inside;                                                              \
  }
#define CUDASIM_ADDRESS_SPACE(name, Name, space)                             \
  CUDASIM_IS_IN(__is##Name, space)                                           \
  CUDASIM_INTRINSIC size_t __cvta_generic_to_##name(const void* pointer) {   \
    size_t address;                                                          \
    __asm__("cvta.to." space ".u64 %0, %1;" : "=l"(address) : "l"(pointer)); \
    return address;                                                          \
  }                                                                          \
  CUDASIM_INTRINSIC void* __cvta_##name##_to_generic(size_t address) {       \
    void* pointer;                                                           \
    __asm__("cvta." space ".u64 %0, %1;" : "=l"(pointer) : "l"(address));    \
    return pointer;                                                          \
  }
CUDASIM_ADDRESS_SPACE(global, Global, "global")
CUDASIM_ADDRESS_SPACE(shared, Shared, "shared")
CUDASIM_ADDRESS_SPACE(constant, Constant, "const")
CUDASIM_ADDRESS_SPACE(local, Local, "local")
CUDASIM_IS_IN(__isGridConstant, "param")

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
CUDASIM_IS_IN(__isCtaShared, "shared")
CUDASIM_IS_IN(__isClusterShared, "shared::cluster")

// The same variable in the shared memory of another block of the cluster.
CUDASIM_INTRINSIC void* __cluster_map_shared_rank(const void* pointer, unsigned rank) {
  void* mapped;
  __asm__("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(pointer), "r"(rank));
  return mapped;
}
CUDASIM_INTRINSIC unsigned __cluster_query_shared_rank(const void* pointer) {
  unsigned rank;
  __asm__("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(pointer));
  return rank;
}
#endif

#undef CUDASIM_ADDRESS_SPACE
#undef CUDASIM_IS_IN
