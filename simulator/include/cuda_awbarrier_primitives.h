// The C functions of a barrier in shared memory, at which arriving and waiting are separate steps.
#pragma once

#ifdef __CUDA__
#include <stdint.h>

#include "cuda_runtime.h"

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
using __mbarrier_t = uint64_t;
using __mbarrier_token_t = uint64_t;

namespace cudasim {
CUDASIM_INTRINSIC unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}
}  // namespace cudasim

CUDASIM_HOST_DEVICE uint32_t __mbarrier_maximum_count() { return (1 << 20) - 1; }

CUDASIM_INTRINSIC void __mbarrier_init(__mbarrier_t* barrier, uint32_t expected) {
  __asm__ volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(cudasim::shared_address(barrier)),
                   "r"(expected)
                   : "memory");
}

CUDASIM_INTRINSIC void __mbarrier_inval(__mbarrier_t* barrier) {
  __asm__ volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(cudasim::shared_address(barrier))
                   : "memory");
}

#define CUDASIM_ARRIVE(name, operation)                              \
  CUDASIM_INTRINSIC __mbarrier_token_t name(__mbarrier_t* barrier) { \
    __mbarrier_token_t token;                                        \
    __asm__ volatile("mbarrier." operation ".shared.b64 %0, [%1];"   \
                     : "=l"(token)                                   \
                     : "r"(cudasim::shared_address(barrier))         \
                     : "memory");                                    \
    return token;                                                    \
  }
CUDASIM_ARRIVE(__mbarrier_arrive, "arrive")
CUDASIM_ARRIVE(__mbarrier_arrive_and_drop, "arrive_drop")
#undef CUDASIM_ARRIVE

// A try may give up before its time is over, so here it is the same as a test.
#define CUDASIM_WAIT(suffix, modifier, Phase, Register, kind)                               \
  CUDASIM_INTRINSIC bool __mbarrier_test_wait##suffix(__mbarrier_t* barrier, Phase phase) { \
    unsigned is_over;                                                                       \
    __asm__ volatile("{ .reg .pred p; mbarrier.test_wait" modifier                          \
                     ".shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"                     \
                     : "=r"(is_over)                                                        \
                     : "r"(cudasim::shared_address(barrier)), kind(Register{phase})         \
                     : "memory");                                                           \
    return is_over;                                                                         \
  }                                                                                         \
  CUDASIM_INTRINSIC bool __mbarrier_try_wait##suffix(__mbarrier_t* barrier, Phase phase,    \
                                                     uint32_t /*nanoseconds*/) {            \
    return __mbarrier_test_wait##suffix(barrier, phase);                                    \
  }
CUDASIM_WAIT(, "", __mbarrier_token_t, uint64_t, "l")
CUDASIM_WAIT(_parity, ".parity", bool, unsigned, "r")
#undef CUDASIM_WAIT

#endif
#endif
