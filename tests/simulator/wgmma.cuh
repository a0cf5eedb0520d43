// The smallest wgmma, for tests of what must surround it.
#pragma once

#include "../agreement/hopper_instructions.cuh"
#include "cases.cuh"

constexpr uint32_t two_ones = 0x3c003c00;  // halves

// Serves as A, and its first 256 bytes as B. Each product with it adds 16 to every sum.
struct Ones {
  alignas(128) uint32_t words[512];

  INSTRUCTION uint64_t descriptor() const { return shared(words) / 16 | 8 << 16 | 16ull << 32; }
  INSTRUCTION void fill() {
    for (int i = threadIdx.x; i < 512; i += blockDim.x) words[i] = two_ones;
  }
};

__device__ inline Ones& ready_ones() {
  __shared__ Ones ones;
  ones.fill();
  proxy_fence();
  __syncthreads();
  return ones;
}

#define WGMMA "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, "
#define SUMS "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)

INSTRUCTION void wgmma(float4& sums, const Ones& ones) {
  asm volatile(WGMMA "%4, %4, 1, 1, 1, 0, 0;" : SUMS : "l"(ones.descriptor()));
}
INSTRUCTION void wgmma(float4& sums, uint32_t a, const Ones& ones) {
  asm volatile(WGMMA "{%4, %4, %4, %4}, %5, 1, 1, 1, 0;" : SUMS : "r"(a), "l"(ones.descriptor()));
}

INSTRUCTION void start_group(float4& sums, const Ones& ones) {
  wgmma_fence();
  wgmma(sums, ones);
  wgmma_commit();
}
