// libcu++'s barrier, pipeline and memcpy_async. From sm_80 on they are mbarriers and cp.async, and
// on sm_90 an aligned copy that a barrier waits for is a bulk copy.

#include <cooperative_groups.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "expect.cuh"

#ifdef __NVCC__
#pragma nv_diag_suppress static_var_with_dynamic_init
#endif

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

constexpr int threads = 64;
constexpr int tiles = 5;
constexpr int count = threads * tiles;

// Every kernel reverses each tile, so that a thread reads what another wrote.
__device__ int mirror() { return threads - 1 - threadIdx.x; }

__global__ void split_barrier(const int* in, int* out) {
  __shared__ int tile[threads];
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) init(&barrier, threads);
  __syncthreads();
  for (int first = 0; first < count; first += threads) {
    tile[threadIdx.x] = in[first + threadIdx.x];
    barrier.wait(barrier.arrive());
    out[first + threadIdx.x] = tile[mirror()];
    barrier.arrive_and_wait();
  }
}

template <size_t alignment>
__global__ void copy_with_barrier(const int* in, int* out) {
  __shared__ __align__(16) int tile[threads];
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) init(&barrier, threads);
  __syncthreads();
  for (int first = 0; first < count; first += threads) {
    cuda::memcpy_async(cg::this_thread_block(), tile, in + first,
                       cuda::aligned_size_t<alignment>(sizeof(tile)), barrier);
    barrier.arrive_and_wait();
    out[first + threadIdx.x] = tile[mirror()];
    __syncthreads();
  }
}

__global__ void thread_pipeline(const int* in, int* out) {
  __shared__ int stages[tiles][threads];
  auto pipeline = cuda::make_pipeline();
  for (int i = 0; i < tiles; ++i) {
    pipeline.producer_acquire();
    cuda::memcpy_async(&stages[i][threadIdx.x], in + i * threads + threadIdx.x, sizeof(int),
                       pipeline);
    pipeline.producer_commit();
  }
  for (int i = 0; i < tiles; ++i) {
    pipeline.consumer_wait();
    __syncthreads();
    out[i * threads + threadIdx.x] = stages[i][mirror()];
    pipeline.consumer_release();
  }
}

__global__ void block_pipeline(const int* in, int* out) {
  constexpr int depth = 2;
  __shared__ __align__(16) int stages[depth][threads];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, depth> state;
  const cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int i = 0, fetched = 0; i < tiles; ++i) {
    for (; fetched < tiles && fetched < i + depth; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, stages[fetched % depth], in + fetched * threads, sizeof(stages[0]),
                         pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    out[i * threads + threadIdx.x] = stages[i % depth][mirror()];
    pipeline.consumer_release();
  }
}

bool reverses_tiles(void (*kernel)(const int*, int*)) {
  int *in, *out;
  EXPECT_OK(cudaMallocManaged(&in, count * sizeof(int)));
  EXPECT_OK(cudaMallocManaged(&out, count * sizeof(int)));
  for (int i = 0; i < count; ++i) {
    in[i] = i;
    out[i] = -1;
  }
  kernel<<<1, threads>>>(in, out);
  EXPECT_OK(cudaGetLastError());
  EXPECT_OK(cudaDeviceSynchronize());
  bool right = true;
  for (int i = 0; i < count; ++i) right &= out[i] == (i ^ (threads - 1));
  EXPECT_OK(cudaFree(in));
  EXPECT_OK(cudaFree(out));
  return right;
}

int main() {
  require_gpu();
  EXPECT(reverses_tiles(split_barrier));
  EXPECT(reverses_tiles(copy_with_barrier<4>));
  EXPECT(reverses_tiles(copy_with_barrier<16>));
  EXPECT(reverses_tiles(thread_pipeline));
  EXPECT(reverses_tiles(block_pipeline));
  return exit_status();
}
