// expect: race
#include "../../agreement/hopper_instructions.cuh"
#include "../cases.cuh"

// Block 1 refills both blocks' tiles, having made sure only that its own is free.
__global__ void multicast_over_a_reader(int* values) {
  __shared__ __align__(16) int tile[4];
  __shared__ uint64_t landed;
  tile[0] = 1;
  init(landed, 1);
  arrive_expecting(landed, sizeof tile);
  sync_cluster();
  values[4 + blockIdx.x] = tile[0];  // <- here
  if (blockIdx.x == 1) multicast(tile, values, sizeof tile, landed, 0b11);
  wait(landed, 0);
  sync_cluster();
}

__global__ void cluster_barrier_is_no_wait(int* values) {
  __shared__ int inbox;
  __shared__ uint64_t landed;
  init(landed, 1);
  arrive_expecting(landed, sizeof inbox);
  sync_cluster();
  PTX("st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], 7, [%1];",
      "r"(in_block(1 - blockIdx.x, &inbox)), "r"(in_block(1 - blockIdx.x, &landed)));
  sync_cluster();
  values[blockIdx.x] = inbox;  // <- here
  wait(landed, 0);
}

// Nothing tells block 1 that block 0's mbarrier is ready.
__global__ void no_sync_after_init(int*) {
  __shared__ uint64_t barrier;
  if (blockIdx.x == 0) init(barrier, 1);
  if (blockIdx.x == 1)
    PTX("mbarrier.arrive.shared::cluster.b64 _, [%0];", "r"(in_block(0, &barrier)));  // <- here
  sync_cluster();
}

int main() {
  for (const auto kernel :
       {multicast_over_a_reader, cluster_barrier_is_no_wait, no_sync_after_init}) {
    launch_cluster(kernel, 2, 1, zeros(8));
  }
  cudaDeviceSynchronize();
}
