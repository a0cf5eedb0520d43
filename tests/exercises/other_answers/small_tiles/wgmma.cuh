#pragma once

#include "tile.cuh"

#define FOUR(i) "+f"(d[i]), "+f"(d[(i) + 1]), "+f"(d[(i) + 2]), "+f"(d[(i) + 3])

__device__ void accumulate(float (&d)[32], const uint4* a, const uint4* b) {
  const uint64_t layout = 2ULL << 62 | 32ULL << 32;  // the swizzle of 64 bytes
  for (int i = 0; i < 4; i += 2) {
    asm volatile(
        "wgmma.fence.sync.aligned;"
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,"
        "%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31},"
        "%32, %33, 1, 1, 1, 0, 0; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
        : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28)
        : "l"(layout | offset(a + i) % (1 << 18) / 16), "l"(layout | offset(b + i) % (1 << 18) / 16)
        : "memory");
  }
}
