// Warp primitives: shuffles, votes, matches and reductions.
#pragma once

#include "qualifiers.h"

CUDASIM_INTRINSIC unsigned __activemask() {
  unsigned lanes;
  __asm__ volatile("activemask.b32 %0;" : "=r"(lanes));
  return lanes;
}

// The instruction moves 32 bits, so wider types take two. Its third operand holds the width of a
// segment, and the lane in a segment at which `edge` stops the shuffle.
#define CUDASIM_SHUFFLE_32(name, Lane, T)                                                       \
  CUDASIM_INTRINSIC T name(unsigned mask, T value, Lane lane, int width = 32) {                 \
    return __builtin_bit_cast(T, name(mask, __builtin_bit_cast(unsigned, value), lane, width)); \
  }
#define CUDASIM_SHUFFLE_64(name, Lane, T)                                                       \
  CUDASIM_INTRINSIC T name(unsigned mask, T value, Lane lane, int width = 32) {                 \
    const auto bits = __builtin_bit_cast(unsigned long long, value);                            \
    const unsigned long long low = name(mask, static_cast<unsigned>(bits), lane, width);        \
    const unsigned long long high = name(mask, static_cast<unsigned>(bits >> 32), lane, width); \
    return __builtin_bit_cast(T, high << 32 | low);                                             \
  }
#define CUDASIM_SHUFFLE(name, Lane, mode, edge)                                               \
  CUDASIM_INTRINSIC unsigned name(unsigned mask, unsigned value, Lane lane, int width = 32) { \
    unsigned result;                                                                          \
    __asm__ volatile("shfl.sync." mode ".b32 %0, %1, %2, %3, %4;"                             \
                     : "=r"(result)                                                           \
                     : "r"(value), "r"(lane), "r"((32 - width) << 8 | edge), "r"(mask));      \
    return result;                                                                            \
  }                                                                                           \
  CUDASIM_SHUFFLE_32(name, Lane, int)                                                         \
  CUDASIM_SHUFFLE_32(name, Lane, float)                                                       \
  CUDASIM_SHUFFLE_64(name, Lane, long)                                                        \
  CUDASIM_SHUFFLE_64(name, Lane, unsigned long)                                               \
  CUDASIM_SHUFFLE_64(name, Lane, long long)                                                   \
  CUDASIM_SHUFFLE_64(name, Lane, unsigned long long)                                          \
  CUDASIM_SHUFFLE_64(name, Lane, double)
CUDASIM_SHUFFLE(__shfl_sync, int, "idx", 31)
CUDASIM_SHUFFLE(__shfl_up_sync, unsigned, "up", 0)
CUDASIM_SHUFFLE(__shfl_down_sync, unsigned, "down", 31)
CUDASIM_SHUFFLE(__shfl_xor_sync, int, "bfly", 31)
#undef CUDASIM_SHUFFLE
#undef CUDASIM_SHUFFLE_64
#undef CUDASIM_SHUFFLE_32

CUDASIM_INTRINSIC unsigned __ballot_sync(unsigned mask, int predicate) {
  unsigned lanes;
  __asm__ volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                   : "=r"(lanes)
                   : "r"(predicate), "r"(mask));
  return lanes;
}

#define CUDASIM_VOTE(name, mode)                                                \
  CUDASIM_INTRINSIC int name(unsigned mask, int predicate) {                    \
    int result;                                                                 \
    __asm__ volatile("{ .reg .pred p, q; setp.ne.s32 p, %1, 0; vote.sync." mode \
                     ".pred q, p, %2; selp.s32 %0, 1, 0, q; }"                  \
                     : "=r"(result)                                             \
                     : "r"(predicate), "r"(mask));                              \
    return result;                                                              \
  }
CUDASIM_VOTE(__all_sync, "all")
CUDASIM_VOTE(__any_sync, "any")
CUDASIM_VOTE(__uni_sync, "uni")
#undef CUDASIM_VOTE

#define CUDASIM_MATCH(T, type, kind)                                                    \
  CUDASIM_INTRINSIC unsigned __match_any_sync(unsigned mask, T value) {                 \
    unsigned lanes;                                                                     \
    __asm__ volatile("match.any.sync." type " %0, %1, %2;"                              \
                     : "=r"(lanes)                                                      \
                     : kind(value), "r"(mask));                                         \
    return lanes;                                                                       \
  }                                                                                     \
  CUDASIM_INTRINSIC unsigned __match_all_sync(unsigned mask, T value, int* all_equal) { \
    unsigned lanes;                                                                     \
    __asm__ volatile("match.all.sync." type " %0, %1, %2;"                              \
                     : "=r"(lanes)                                                      \
                     : kind(value), "r"(mask));                                         \
    *all_equal = lanes != 0;                                                            \
    return lanes;                                                                       \
  }
CUDASIM_MATCH(int, "b32", "r")
CUDASIM_MATCH(unsigned, "b32", "r")
CUDASIM_MATCH(float, "b32", "f")
CUDASIM_MATCH(long, "b64", "l")
CUDASIM_MATCH(unsigned long, "b64", "l")
CUDASIM_MATCH(long long, "b64", "l")
CUDASIM_MATCH(unsigned long long, "b64", "l")
CUDASIM_MATCH(double, "b64", "d")
#undef CUDASIM_MATCH

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define CUDASIM_REDUCE(T, name, operation)                  \
  CUDASIM_INTRINSIC T name(unsigned mask, T value) {        \
    T result;                                               \
    __asm__ volatile("redux.sync." operation " %0, %1, %2;" \
                     : "=r"(result)                         \
                     : "r"(value), "r"(mask));              \
    return result;                                          \
  }
CUDASIM_REDUCE(int, __reduce_add_sync, "add.s32")
CUDASIM_REDUCE(int, __reduce_min_sync, "min.s32")
CUDASIM_REDUCE(int, __reduce_max_sync, "max.s32")
CUDASIM_REDUCE(unsigned, __reduce_add_sync, "add.u32")
CUDASIM_REDUCE(unsigned, __reduce_min_sync, "min.u32")
CUDASIM_REDUCE(unsigned, __reduce_max_sync, "max.u32")
CUDASIM_REDUCE(unsigned, __reduce_and_sync, "and.b32")
CUDASIM_REDUCE(unsigned, __reduce_or_sync, "or.b32")
CUDASIM_REDUCE(unsigned, __reduce_xor_sync, "xor.b32")
#undef CUDASIM_REDUCE
#endif
