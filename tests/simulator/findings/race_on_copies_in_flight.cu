// expect: race
// says: a cp.async of thread
// says: The stage is refilled while it may still be read
#include <cuda_pipeline.h>

#include "../cases.cuh"

enum Slip { none, no_commit, one_group_too_many, barrier_first, no_barrier_before_refill };

// Each slip has lines of its own, since a line is reported once.
template <Slip slip>
__global__ void two_stages(const int* in, int* out) {
  __shared__ int stages[2][64];
  const int t = threadIdx.x;
  for (int stage = 0; stage < 2; ++stage) {
    __pipeline_memcpy_async(&stages[stage][t], in + t, sizeof(int));
    if (slip != no_commit) __pipeline_commit();
  }
  if (slip == barrier_first) __syncthreads();
  __pipeline_wait_prior(slip == one_group_too_many ? 2 : 1);
  if (slip != barrier_first) __syncthreads();

  if (slip == no_commit) out[t] = stages[0][t];           // <- here
  if (slip == one_group_too_many) out[t] = stages[0][t];  // <- here
  if (slip == barrier_first) out[t] = stages[0][t];
  if (slip == barrier_first) out[t] += stages[0][63 - t];  // <- here
  if (slip != none && slip != no_barrier_before_refill) return;

  if (t < 32) out[t] = stages[0][63 - t];
  if (slip == none) __syncthreads();
  __pipeline_memcpy_async(&stages[0][t], in + t, sizeof(int));  // <- here
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

int main() {
  two_stages<none><<<1, 64>>>(zeros(64), zeros(64));
  two_stages<no_commit><<<1, 64>>>(zeros(64), zeros(64));
  two_stages<one_group_too_many><<<1, 64>>>(zeros(64), zeros(64));
  two_stages<barrier_first><<<1, 64>>>(zeros(64), zeros(64));
  two_stages<no_barrier_before_refill><<<1, 64>>>(zeros(64), zeros(64));
}
