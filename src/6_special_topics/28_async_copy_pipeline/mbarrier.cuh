// An mbarrier: a barrier in shared memory that counts both arrivals and bytes. It needs sm_90.
#pragma once

#include <cstdint>

#include "../27_warp_matrix_tensor_cores/instructions.cuh"

// A phase ends when every arrival and every expected byte has come. Then the next one begins.
struct Barrier {
  uint64_t state;

  __device__ void init(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)),
                 "r"(arrivals)
                 : "memory");
  }

  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }

  __device__ void arrive_expecting(int bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
        "r"(bytes)
        : "memory");
  }

  // Phases are told apart only as even (0) and odd (1). A new barrier says that phase -1 has ended.
  // This sleeps a little before it says no.
  __device__ bool has_ended(int parity) {
    int ended;
    asm volatile(
        "{ .reg .pred ended;\n"
        "  mbarrier.try_wait.parity.shared::cta.b64 ended, [%1], %2;\n"
        "  selp.b32 %0, 1, 0, ended; }"
        : "=r"(ended)
        : "r"(shared_address(this)), "r"(parity)
        : "memory");
    return ended;
  }

  // A wrong count would hang the GPU, so a wait traps after some seconds. brkpt assembles to the
  // same instruction as __trap(), which would make ptxas ignore the registers that setmaxnreg adds.
  __device__ void wait(int parity) {
    if (has_ended(parity)) return;
    const long long deadline = clock64() + (1LL << 34);
    while (!has_ended(parity)) {
      if (clock64() > deadline) asm volatile("brkpt;");
    }
  }
};
