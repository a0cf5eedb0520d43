// cp.async: a copy from global to shared memory that passes through no register. It needs sm_80.
#pragma once

#include "../27_warp_matrix_tensor_cores/instructions.cuh"

// Starts copying 16 bytes. If `inside` is false it reads nothing and writes zeros.
__device__ inline void copy_async(void* to, const void* from, bool inside) {
  asm volatile(
      "{ .reg .pred outside;\n"
      "  setp.eq.b32 outside, %2, 0;\n"
      "  cp.async.cg.shared.global [%0], [%1], 16, outside; }" ::"r"(shared_address(to)),
      "l"(__cvta_generic_to_global(from)), "r"(int{inside})
      : "memory");
}

// Makes a group of the copies that this thread has started since its last commit.
__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits until at most `pending` of this thread's groups are unfinished. Other threads' copies need
// a __syncthreads() as well.
template <int pending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory");
}
