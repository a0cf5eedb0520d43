// Asynchronous copies from global to shared memory. Before sm_80, each is done at once.
#pragma once

#ifdef __CUDA__
#include "cuda_awbarrier_primitives.h"

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800

#define CUDASIM_COPY(bytes, cache, Word)                                     \
  __asm__ volatile("cp.async." cache ".shared.global [%0], [%1], " #bytes    \
                   ", %2;" ::"r"(cudasim::shared_address(to)),               \
                   "l"(from), "r"(static_cast<unsigned>(bytes - zero_bytes)) \
                   : "memory")

CUDASIM_INTRINSIC void __pipeline_commit() {
  __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

// The instruction wants a constant. As in CUDA, more than 8 counts as 8.
template <int most = 8>
CUDASIM_INTRINSIC void __pipeline_wait_prior(size_t pending) {
  if (pending >= most) {
    __asm__ volatile("cp.async.wait_group %0;" ::"n"(most) : "memory");
  } else if constexpr (most > 0) {
    __pipeline_wait_prior<most - 1>(pending);
  }
}

// The barrier's phase also waits for the copies that this thread has started.
CUDASIM_INTRINSIC void __pipeline_arrive_on(__mbarrier_t* barrier) {
  __asm__ volatile(
      "cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(cudasim::shared_address(barrier))
      : "memory");
}

#else

// One access of the whole size, so that its alignment is checked and it counts as one request.
#define CUDASIM_COPY(bytes, cache, Word)               \
  Word word{};                                         \
  if (zero_bytes == 0) {                               \
    word = *static_cast<const Word*>(from);            \
  } else {                                             \
    __builtin_memcpy(&word, from, bytes - zero_bytes); \
  }                                                    \
  *static_cast<Word*>(to) = word

CUDASIM_INTRINSIC void __pipeline_commit() {}
CUDASIM_INTRINSIC void __pipeline_wait_prior(size_t) {}

#endif

// Copies 4, 8 or 16 bytes, of which the last `zero_bytes` are not read but set to zero.
CUDASIM_INTRINSIC void __pipeline_memcpy_async(void* to, const void* from, size_t size,
                                               size_t zero_bytes = 0) {
  if (size == 16) {
    CUDASIM_COPY(16, "cg", uint4);
  } else if (size == 8) {
    CUDASIM_COPY(8, "ca", uint2);
  } else if (size == 4) {
    CUDASIM_COPY(4, "ca", unsigned);
  } else {
    __trap();
  }
}
#undef CUDASIM_COPY
#endif
