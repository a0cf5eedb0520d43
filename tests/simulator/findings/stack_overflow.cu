// expect: out-of-bounds
// says: overflows its stack
// prints: 99999
// prints: cudaErrorIllegalAddress
// prints: cudaErrorIllegalAddress
#include "../cases.cuh"

// clang-format off
__device__ int descend(int depth) { return depth < 0 ? 0 : 1 + descend(depth + 1); }  // <- here
__global__ void too_big(int* out, int i) { volatile int local[300000]; local[i] = 1; *out = local[i]; }  // <- here
// clang-format on

__global__ void endless(int* out) { *out = descend(*out); }

__global__ void big_but_legal(int* out, int last) {
  int local[100000];
  for (int i = 0; i <= last; ++i) local[i] = i;
  __syncthreads();
  out[threadIdx.x] = local[last];
}

int main() {
  int* out = zeros(4);
  big_but_legal<<<1, 4>>>(out, 99999);
  printf("%d\n", fetch(out));
  const int status = print_error_apart([] { endless<<<1, 1>>>(zeros(1)); });
  return status & print_error_apart([] { too_big<<<1, 1>>>(zeros(1), 0); });
}
