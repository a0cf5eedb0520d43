// Asynchronous copies to shared memory, whole and padded with zeros, and the waits for them.

#include <cuda_pipeline.h>

#include "expect_on_device.cuh"

__device__ __align__(16) int source[4] = {1, 2, 3, 4};

__global__ void copy_to_shared() {
  __shared__ __align__(16) int tile[12];
  __pipeline_memcpy_async(tile, source, 16);
  __pipeline_memcpy_async(tile + 4, source, 16, 12);
  __pipeline_memcpy_async(tile + 8, source + 2, 8);
  __pipeline_memcpy_async(tile + 10, source, 4, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  DEVICE_EXPECT(tile[3] == 4 && tile[4] == 1 && tile[5] == 0 && tile[9] == 4 && tile[10] == 0);
}

__global__ void wait_for_the_older() {
  __shared__ int stages[4];
  for (int stage = 0; stage < 4; ++stage) {
    __pipeline_memcpy_async(stages + stage, source + stage, 4);
    __pipeline_commit();
  }
  for (int stage = 0; stage < 4; ++stage) {
    __pipeline_wait_prior(3 - stage);
    DEVICE_EXPECT(stages[stage] == stage + 1);
  }
}

__global__ void wait_at_a_barrier() {
#if __CUDA_ARCH__ >= 800
  __shared__ __align__(16) int tile[4];
  __shared__ __mbarrier_t barrier;
  __mbarrier_init(&barrier, 1);
  __pipeline_memcpy_async(tile, source, 16);
  __pipeline_arrive_on(&barrier);
  const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
  while (!__mbarrier_test_wait(&barrier, token)) continue;
  DEVICE_EXPECT(tile[2] == 3);
  __mbarrier_inval(&barrier);
#endif
}

int main() {
  require_gpu();
  expect_on_device(copy_to_shared);
  expect_on_device(wait_for_the_older);
  expect_on_device(wait_at_a_barrier);
  return exit_status();
}
