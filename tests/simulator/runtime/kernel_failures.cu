// expect: clean
// status: 1
// says: divides an integer by zero
// prints: cudaSuccess
// prints: cudaErrorLaunchFailure
// prints: cudaErrorLaunchFailure
// prints: cudaErrorLaunchFailure
// prints: cudaErrorLaunchFailure
// prints: cudaErrorInvalidValue
#include "../cases.cuh"

__global__ void trap() { __trap(); }
__global__ void divide(int* value) { *value = 100 / *value; }

__global__ void both_kinds_of_shared() {
  __shared__ char fixed[40 << 10];
  fixed[threadIdx.x] = 1;
}

int main() {
  trap<<<1, 1>>>();
  puts(cudaGetErrorName(cudaGetLastError()));
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
  cudaGetLastError();
  void* memory;
  puts(cudaGetErrorName(cudaMalloc(&memory, 4)));
  print_error_and_reset();

  divide<<<1, 1>>>(zeros(1));
  print_error_and_reset();

  both_kinds_of_shared<<<1, 1, 9 << 10>>>();
  puts(cudaGetErrorName(cudaGetLastError()));
}
