// expect: clean
// status: 77
// says: unsupported.cu:18: the simulator does not support the PTX instruction `pmevent`
// prints: caught the PTX instruction `pmevent`
// prints: 64
// prints: 2147483647 -3
// prints: 4294967295 0
// prints: 0 2147483647
#include <cudasim.h>

#include "../cases.cuh"

__global__ void count(int* total, bool with_unknown) {
  __shared__ int in_block;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  atomicAdd(&in_block, 1);
  if (with_unknown && threadIdx.x == 40) asm volatile("pmevent 1;");
  __syncthreads();
  if (threadIdx.x == 0) *total = in_block;
}

// A GPU clamps both the count of a shift and the result of a cast.
__global__ void arithmetic(int bits, float real) { printf("%u %d\n", (1u << bits) - 1, int(real)); }

int main() {
  int* total = zeros(1);
  try {
    count<<<1, 64>>>(total, true);
  } catch (const cudasim::Unsupported& feature) {
    printf("caught %s\n", feature.what());
  }
  count<<<1, 64>>>(total, false);
  printf("%d\n", fetch(total));
  arithmetic<<<1, 1>>>(31, -3.5f);
  arithmetic<<<1, 1>>>(32, 0);
  arithmetic<<<1, 1>>>(0, 3e10f);
  count<<<1, 64>>>(total, true);
}
