#include <cuda_fp16.h>

#include <cmath>
#include <cstddef>

// Every lane gets the result.
__device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, distance);
  }
  return value;
}

__global__ void decode(const half* q, const half* keys, const half* values, const int* page_table,
                       const int* lengths, half* out, int groups, int table_cols) {
  // TODO: attend with the four queries of one group of one text.
}

void solve(const half* q, const half* keys, const half* values, const int* page_table,
           const int* lengths, half* out, int texts, int groups, int table_cols) {
  // TODO: launch the kernel.
}
