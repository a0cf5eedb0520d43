// expect: bad-mask
// says: in a warpgroup of only 32 threads
// says: without lane 1
#include "../wgmma.cuh"

__global__ void all_threads() {
  wgmma_fence();  // <- here
}

__global__ void one_thread() {
  if (threadIdx.x == 0) wgmma_commit();  // <- here
}

int main() {
  all_threads<<<1, 160>>>();
  cudaDeviceSynchronize();
  cudaDeviceReset();
  one_thread<<<1, 128>>>();
  cudaDeviceSynchronize();
}
