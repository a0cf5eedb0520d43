#pragma once

#include "tile.cuh"

// Rows of 64 bytes share the banks in twos, so the swizzle changes with every second row.
__device__ int place(int row, int chunk) { return 4 * row + (chunk ^ (row / 2 % 4)); }

__device__ void load(unsigned* to, const uint4* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(offset(row))
               : "memory");
}

// The warp has 16 rows of the 64 x 64 tile.
__device__ void accumulate(float* d, const uint4* a, const uint4* b) {
  const int lane = threadIdx.x % 32, row = threadIdx.x / 32 * 16 + lane % 16;
  unsigned x[8], y[4];
  for (int i = 0; i < 2; ++i) load(x + 4 * i, a + place(row, 2 * i + lane / 16));
  for (int j = 0; j < 8; ++j, d += 4) {
    load(y, b + place(8 * j + lane % 8, lane / 8));
    for (int i = 0; i < 2; ++i) {
      asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, "
          "{%8,%9}, {%0,%1,%2,%3};"
          : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
          : "r"(x[4 * i]), "r"(x[4 * i + 1]), "r"(x[4 * i + 2]), "r"(x[4 * i + 3]), "r"(y[2 * i]),
            "r"(y[2 * i + 1]));
    }
  }
}
