// expect: clean
// What a local array starts with is no traffic, whether the program gives it or not.
// prints: 1 request
#include <cudasim.h>

__device__ void fill(float (&values)[8]) {
  for (int i = 0; i < 8; ++i) values[i] = i;
}

__global__ void weigh(float* out) {
  float values[8], weights[8] = {3, 1, 4, 1, 5, 9, 2, 6};
  fill(values);
  out[threadIdx.x] = values[threadIdx.x % 8] * weights[threadIdx.x % 8];
}

int main() {
  float* out;
  cudaMalloc(&out, 32 * sizeof(float));
  const cudasim::Counts counts = cudasim::profile([&] { weigh<<<1, 32>>>(out); });
  printf("%d request\n", int(counts.global_requests));
  cudaFree(out);
}
