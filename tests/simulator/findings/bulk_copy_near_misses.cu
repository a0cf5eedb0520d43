// expect: clean
// prints: 4
// prints: 3
// prints: 8
#include "../../agreement/hopper_instructions.cuh"
#include "../cases.cuh"

// One thread waits and a barrier tells the rest. The bytes are announced after the copy has begun.
__global__ void one_waits_for_all(int* values) {
  __shared__ __align__(16) int tile[64];
  __shared__ uint64_t landed;
  if (threadIdx.x == 0) init(landed, 1);
  for (int round = 0; round < 4; ++round) {
    if (threadIdx.x == 0) {
      bulk_load(tile, values, sizeof tile, landed);
      arrive_expecting(landed, sizeof tile);
      wait(landed, round % 2);
    }
    __syncthreads();
    ++tile[threadIdx.x];
    proxy_fence();
    __syncthreads();
    if (threadIdx.x == 0) {
      bulk_store(values, tile, sizeof tile);
      commit_stores();
      wait_for_writes<0>();
    }
  }
}

// Each lane has its own groups. An empty group counts.
__global__ void two_buffers_each(int* values) {
  __shared__ int4 buffers[64][2];
  for (int round = 0; round < 4; ++round) {
    int4& buffer = buffers[threadIdx.x][round % 2];
    wait_for_reads<1>();
    buffer = {round, round, round, round};
    proxy_fence();
    bulk_store(values + 4 * (64 * (3 - round) + threadIdx.x), &buffer, 16);
    commit_stores();
  }
  commit_stores();
  wait_for_reads<1>();
}

// Reductions are atomic, and only the issuing thread fences, after the barrier.
__global__ void blocks_add_up(int* values) {
  __shared__ __align__(16) int tile[64];
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x != 0) return;
  proxy_fence();
  PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], 256;", "l"(values),
      "r"(shared(tile)));
  commit_stores();
  wait_for_reads<0>();
}

int main() {
  for (const auto kernel : {one_waits_for_all, two_buffers_each, blocks_add_up}) {
    int* values = zeros(1024);
    kernel<<<kernel == blocks_add_up ? 8 : 1, 64>>>(values);
    printf("%d\n", fetch(values + 63));
  }
}
