// How a reduction or a scan combines two values, and how it does so with a cuda::atomic.
#pragma once

#include "../qualifiers.h"

namespace cooperative_groups {

// The {} is memory_order_relaxed, which cannot be named without libcu++.
#define CUDASIM_GROUP_OPERATOR(name, expression, fetch)                   \
  template <class T>                                                      \
  struct name {                                                           \
    CUDASIM_INTRINSIC T operator()(T a, T b) const { return expression; } \
    template <class Atomic>                                               \
    static CUDASIM_INTRINSIC T update(Atomic& total, T value) {           \
      return total.fetch(value, {});                                      \
    }                                                                     \
  };
CUDASIM_GROUP_OPERATOR(plus, a + b, fetch_add)
CUDASIM_GROUP_OPERATOR(less, b < a ? b : a, fetch_min)  // the lesser value, unlike std::less
CUDASIM_GROUP_OPERATOR(greater, a < b ? b : a, fetch_max)
CUDASIM_GROUP_OPERATOR(bit_and, (a & b), fetch_and)
CUDASIM_GROUP_OPERATOR(bit_or, a | b, fetch_or)
CUDASIM_GROUP_OPERATOR(bit_xor, a ^ b, fetch_xor)
#undef CUDASIM_GROUP_OPERATOR

}  // namespace cooperative_groups
