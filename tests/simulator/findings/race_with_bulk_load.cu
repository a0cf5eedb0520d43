// expect: race
// A bulk copy is in flight until a thread has seen its phase of the mbarrier end.
#include "../../agreement/hopper_instructions.cuh"
#include "../cases.cuh"

struct Stage {
  alignas(16) int tile[64], other[64];
  uint64_t full;
};

__device__ Stage& new_stage() {
  __shared__ Stage stage;
  if (threadIdx.x == 0) init(stage.full, 1);
  __syncthreads();
  return stage;
}

__global__ void never_waits(const int* in, int* out) {
  Stage& s = new_stage();
  if (threadIdx.x == 0) arrive_expecting(s.full, 256);
  if (threadIdx.x == 0) bulk_load(s.tile, in, 256, s.full);
  __syncthreads();
  out[threadIdx.x] = s.tile[threadIdx.x];  // <- here
  wait(s.full, 0);
}

__global__ void only_one_thread_waits(const int* in, int* out) {
  Stage& s = new_stage();
  if (threadIdx.x == 0) arrive_expecting(s.full, 256);
  if (threadIdx.x == 0) bulk_load(s.tile, in, 256, s.full);
  __syncthreads();
  if (threadIdx.x == 0) wait(s.full, 0);
  out[threadIdx.x] = s.tile[threadIdx.x];  // <- here
}

__global__ void parity_never_flips(const int* in, int* out) {
  Stage& s = new_stage();
  for (int round = 0; round < 2; ++round) {
    if (threadIdx.x == 0) {
      wait(s.full, 0);
      out[round] = s.tile[0];
    }
    if (threadIdx.x == 1) {
      arrive_expecting(s.full, 256);
      bulk_load(s.tile, in, 256, s.full);  // <- here
    }
    __syncthreads();
  }
}

__global__ void second_copy_is_not_counted(const int* in, int* out) {
  Stage& s = new_stage();
  if (threadIdx.x == 0) {
    arrive_expecting(s.full, 256);
    bulk_load(s.tile, in, 256, s.full);
    bulk_load(s.other, in, 256, s.full);
  }
  wait(s.full, 0);
  out[threadIdx.x] = s.other[threadIdx.x];  // <- here
}

__global__ void refills_while_read(const int* in, int* out) {
  Stage& s = new_stage();
  if (threadIdx.x == 0) arrive_expecting(s.full, 256);
  if (threadIdx.x == 0) bulk_load(s.tile, in, 256, s.full);
  wait(s.full, 0);
  __syncthreads();
  if (threadIdx.x < 32) out[threadIdx.x] = s.tile[threadIdx.x];
  if (threadIdx.x == 32) arrive_expecting(s.full, 256);
  if (threadIdx.x == 32) bulk_load(s.tile, in, 256, s.full);  // <- here
  wait(s.full, 1);
}

int main() {
  for (const auto kernel : {never_waits, only_one_thread_waits, parity_never_flips,
                            second_copy_is_not_counted, refills_while_read}) {
    kernel<<<1, 64>>>(zeros(64), zeros(64));
  }
  cudaDeviceSynchronize();
}
