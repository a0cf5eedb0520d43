// The two instructions that attention adds to those of lessons 27 and 28.
#pragma once

#include <cstdint>

#include "../../../6_special_topics/27_warp_matrix_tensor_cores/instructions.cuh"

// load_matrices(), but each 8 x 8 matrix is transposed on its way: a lane receives two neighbours
// from column lane / 4.
__device__ inline void load_matrices_transposed(uint32_t (&pairs)[4], const void* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
               : "r"(shared_address(row))
               : "memory");
}

// One instruction. exp2f takes more, to get denormal results right.
__device__ inline float power_of_two(float exponent) {
  float power = 0;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
  return power;
}
