// expect: race
// says: fence.proxy.async
#include "../wgmma.cuh"

__global__ void no_proxy_fence() {
  __shared__ Ones ones;
  ones.fill();
  __syncthreads();
  float4 sums{};
  start_group(sums, ones);  // <- here
  wgmma_wait<0>();
}

__global__ void proxy_fence_before_the_stores() {
  __shared__ Ones ones;
  proxy_fence();
  ones.fill();
  __syncthreads();
  float4 sums{};
  start_group(sums, ones);  // <- here
  wgmma_wait<0>();
}

__global__ void barrier_is_no_wait() {
  float4 sums{};
  Ones& ones = ready_ones();
  start_group(sums, ones);
  __syncthreads();
  ones.words[threadIdx.x] = 0;  // <- here
  wgmma_wait<0>();
}

__global__ void waits_for_the_older_group_only() {
  float4 sums{};
  Ones& ones = ready_ones();
  start_group(sums, ones);
  start_group(sums, ones);
  wgmma_wait<1>();
  __syncthreads();
  ones.words[threadIdx.x] = 0;  // <- here
  wgmma_wait<0>();
}

__global__ void other_warpgroup_still_reads() {
  float4 sums{};
  Ones& ones = ready_ones();
  start_group(sums, ones);
  if (threadIdx.x >= 128) wgmma_wait<0>();
  __syncthreads();
  if (threadIdx.x == 128) ones.words[0] = 0;  // <- here
  wgmma_wait<0>();
}

int main() {
  for (const auto kernel : {no_proxy_fence, proxy_fence_before_the_stores, barrier_is_no_wait,
                            waits_for_the_older_group_only}) {
    kernel<<<1, 128>>>();
  }
  other_warpgroup_still_reads<<<1, 256>>>();
  cudaDeviceSynchronize();
}
