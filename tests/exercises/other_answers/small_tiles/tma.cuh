#pragma once

#include <cuda.h>

#include "tile.cuh"

struct Maps {
  CUtensorMap of[2];
};

__device__ void init(uint64_t* barrier, int count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;" ::"r"(offset(barrier)),
               "r"(count)
               : "memory");
}

__device__ void await(uint64_t* barrier, int phase) {
  for (int ended = 0, tries = 0; !ended; ++tries) {
    if (tries == 1 << 24) __trap();
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
        : "=r"(ended)
        : "r"(offset(barrier)), "r"(phase & 1)
        : "memory");
  }
}

__device__ void fetch(uint4 (*tiles)[256], const Maps& maps, int slice, uint64_t* full) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 8192;" ::"r"(offset(full))
               : "memory");
  for (int i = 0; i < 2; ++i) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, "
        "{%2, %3}], [%4];" ::"r"(offset(tiles[i])),
        "l"(maps.of + i), "r"(32 * slice), "r"(64 * (i ? blockIdx.y : blockIdx.x)),
        "r"(offset(full))
        : "memory");
  }
}

Maps maps_of(const half* a, const half* b, int m, int n, int k) {
  Maps maps;
  for (int i = 0; i < 2; ++i) {
    const cuuint64_t sides[] = {cuuint64_t(k), cuuint64_t(i ? n : m)}, pitch = 2 * k;
    const cuuint32_t box[] = {32, 64}, steps[] = {1, 1};
    cuTensorMapEncodeTiled(maps.of + i, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2,
                           const_cast<half*>(i ? b : a), sides, &pitch, box, steps,
                           CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_64B,
                           CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  }
  return maps;
}
