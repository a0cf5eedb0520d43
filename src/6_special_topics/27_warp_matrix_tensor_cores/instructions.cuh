// ldmatrix and mma.sync, the two instructions beneath WMMA. Both need sm_75.
#pragma once

#include <cuda_fp16.h>

#include <cstdint>

// True in the host's pass and in code for sm_75 or later. CUDA 12 builds for sm_52 by default.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 750
#define LADDER_TENSOR_CORES 1
#else
#define LADDER_TENSOR_CORES 0
#endif

// PTX names a place in shared memory by a 32-bit offset.
__device__ inline uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// Loads four 8 x 8 matrices of halves. Lanes 8i to 8i + 7 each give the address of one row of
// matrix i. Every lane receives, in pairs[i], two neighbours from row lane / 4 of that matrix.
__device__ inline void load_matrices(uint32_t (&pairs)[4], const void* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
               : "r"(shared_address(row))
               : "memory");
}

// sums += a * transpose(b), with a of 16 x 16 and b of 8 x 16 in two registers.
__device__ inline void mma_16x8x16(float (&sums)[4], const uint32_t (&a)[4], const uint32_t* b) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
  for (int i = 0; i < 2; ++i) {  // sm_75 takes 8 of k at a time
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
        " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(b[i]));
  }
#endif
}

// Rounds two sums to halves, in the one register that these instructions take them in.
__device__ inline uint32_t pack_halves(float low, float high) {
  const half2 pair = __floats2half2_rn(low, high);
  return *reinterpret_cast<const uint32_t*>(&pair);
}
