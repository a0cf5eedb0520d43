// expect: uninitialized
// says: short_upload.cu:17 filled only its first 8 bytes
// says: Called from
// says: short_upload.cu:11.
#include "../cases.cuh"

__device__ int element(const int* values, int index) {
  return values[index];  // <- here
}

__global__ void last_of(const int* values, int* out) { *out = element(values, 7); }

int main() {
  const int host[8] = {};
  int* values;
  cudaMalloc(&values, sizeof host);
  cudaMemcpy(values, host, 8, cudaMemcpyHostToDevice);
  last_of<<<1, 1>>>(values, zeros(1));
}
