// Sums and maxima over lanes, and halves eight at a time.
#pragma once

#include <cuda_fp16.h>

constexpr unsigned all_lanes = 0xffffffff;

// Every lane gets the sum over its group of `lanes` neighbours.
template <int lanes = 32>
__device__ float sum_over_lanes(float value) {
#pragma unroll
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(all_lanes, value, distance);
  }
  return value;
}

template <int lanes = 32>
__device__ float max_over_lanes(float value) {
#pragma unroll
  for (int distance = 1; distance < lanes; distance *= 2) {
    value = fmaxf(value, __shfl_xor_sync(all_lanes, value, distance));
  }
  return value;
}

// Lesson 31's eight halves of a chunk, here widened: FP16 is for storage, and sums are FP32.
struct Octet {
  __device__ explicit Octet(uint4 chunk) {
    const unsigned words[] = {chunk.x, chunk.y, chunk.z, chunk.w};
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      values[i] = __half2float(__ushort_as_half(words[i / 2] >> i % 2 * 16));
    }
  }

  float values[8];
};

__device__ inline float dot(const Octet& a, const Octet& b) {
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 8; ++i) sum += a.values[i] * b.values[i];
  return sum;
}

__device__ inline const uint4* chunks_of(const half* halves) {
  return reinterpret_cast<const uint4*>(halves);
}
