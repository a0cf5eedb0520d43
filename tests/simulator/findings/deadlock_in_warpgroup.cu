// expect: deadlock
// says: that warp 3 never commits
#include "../wgmma.cuh"

__global__ void three_warps_multiply() {
  float4 sums{};
  Ones& ones = ready_ones();
  if (threadIdx.x < 96) {
    start_group(sums, ones);
    wgmma_wait<0>();  // <- here
  }
  __syncthreads();
}

int main() {
  three_warps_multiply<<<1, 128>>>();
  cudaDeviceSynchronize();
}
