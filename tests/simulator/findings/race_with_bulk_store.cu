// expect: race
// says: fence.proxy.async
// says: when its block exits
#include "../../agreement/hopper_instructions.cuh"
#include "../cases.cuh"

__device__ int* filled_tile() {
  __shared__ __align__(16) int tile[8];
  for (int& word : tile) word = 1;
  proxy_fence();
  return tile;
}

__global__ void no_proxy_fence(int* out) {
  int* tile = filled_tile();
  tile[1] = 2;
  bulk_store(out, tile, 16);  // <- here
  commit_stores();
  wait_for_reads<0>();
}

__global__ void no_commit(int* out) {
  int* tile = filled_tile();
  bulk_store(out, tile, 16);
  wait_for_reads<0>();
  tile[0] = 2;  // <- here
  commit_stores();
  wait_for_reads<0>();
}

__global__ void miscounted_wait(int* out) {
  int* tile = filled_tile();
  bulk_store(out, tile, 16);
  commit_stores();
  bulk_store(out + 4, tile + 4, 16);
  commit_stores();
  wait_for_reads<1>();
  tile[0] = 2;
  tile[4] = 2;  // <- here
  wait_for_reads<0>();
}

__global__ void waits_only_for_the_read(int* out) {
  bulk_store(out, filled_tile(), 16);
  commit_stores();
  wait_for_reads<0>();
  out[4] = out[0];  // <- here
}

__global__ void exits_too_soon(int* out) {
  bulk_store(out, filled_tile(), 16);  // <- here
  commit_stores();
}

__global__ void proxy_fence_is_no_barrier(int* out) {
  __shared__ __align__(16) int tile[32];
  tile[threadIdx.x] = 1;
  proxy_fence();
  if (threadIdx.x == 0) bulk_store(out, tile, sizeof tile);  // <- here
  commit_stores();
  wait_for_reads<0>();
}

int main() {
  proxy_fence_is_no_barrier<<<1, 32>>>(zeros(32));
  for (const auto kernel :
       {no_proxy_fence, no_commit, miscounted_wait, waits_only_for_the_read, exits_too_soon}) {
    kernel<<<1, 1>>>(zeros(8));
  }
  cudaDeviceSynchronize();
}
