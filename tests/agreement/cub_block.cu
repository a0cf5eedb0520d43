// CUB's warp and block classes, against the standard library.

#include <algorithm>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <numeric>
#include <random>
#include <vector>

#include "expect.cuh"

constexpr int threads = 128;
constexpr int per_thread = 4;
constexpr int tile = threads * per_thread;
constexpr int bins = 64;

using Items = int[per_thread];
using Load = cub::BlockLoad<int, threads, per_thread, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
using Store = cub::BlockStore<int, threads, per_thread, cub::BLOCK_STORE_TRANSPOSE>;

struct Larger {
  __device__ int operator()(int a, int b) const { return a > b ? a : b; }
};

__global__ void reduce(const int* in, int* out, int valid) {
  using Reduce = cub::BlockReduce<int, threads>;
  using Raking = cub::BlockReduce<int, threads, cub::BLOCK_REDUCE_RAKING>;
  __shared__ Reduce::TempStorage storage;
  __shared__ Raking::TempStorage raking_storage;
  const int sum = Reduce(storage).Sum(in[threadIdx.x], valid);
  const int largest = Raking(raking_storage).Reduce(in[threadIdx.x], Larger());
  if (threadIdx.x == 0) {
    out[0] = sum;
    out[1] = largest;
  }
}

__global__ void scan(const int* in, int* out) {
  using Scan = cub::BlockScan<int, threads>;
  __shared__ union {
    Load::TempStorage load;
    Scan::TempStorage scan;
    Store::TempStorage store;
  } storage;
  Items items;
  Load(storage.load).Load(in, items);
  __syncthreads();
  Scan(storage.scan).InclusiveSum(items, items);
  __syncthreads();
  Store(storage.store).Store(out, items);
}

__global__ void sort(const int* in, int* out) {
  using Sort = cub::BlockRadixSort<int, threads, per_thread>;
  __shared__ Sort::TempStorage storage;
  Items items;
  cub::LoadDirectBlocked(threadIdx.x, in, items);
  Sort(storage).Sort(items);
  cub::StoreDirectBlocked(threadIdx.x, out, items);
}

__global__ void histogram(const int* in, int* out) {
  using Histogram = cub::BlockHistogram<int, threads, per_thread, bins, cub::BLOCK_HISTO_ATOMIC>;
  __shared__ Histogram::TempStorage storage;
  __shared__ int counts[bins];
  Items items;
  cub::LoadDirectBlocked(threadIdx.x, in, items);
  for (int& item : items) item &= bins - 1;
  Histogram(storage).Histogram(items, counts);
  __syncthreads();
  if (threadIdx.x < bins) out[threadIdx.x] = counts[threadIdx.x];
}

// Each half of the warp scans by itself; then the whole warp sums.
__global__ void within_warp(const int* in, int* out) {
  __shared__ cub::WarpScan<int, 16>::TempStorage halves[2];
  __shared__ cub::WarpReduce<int>::TempStorage whole;
  cub::WarpScan<int, 16>(halves[threadIdx.x / 16]).InclusiveSum(in[threadIdx.x], out[threadIdx.x]);
  const int sum = cub::WarpReduce<int>(whole).Sum(in[threadIdx.x]);
  if (threadIdx.x == 0) out[32] = sum;
}

int main() {
  require_gpu();
  int *in, *out;
  EXPECT_OK(cudaMallocManaged(&in, tile * sizeof(int)));
  EXPECT_OK(cudaMallocManaged(&out, tile * sizeof(int)));
  std::mt19937 random(1);
  std::generate_n(in, tile, [&] { return static_cast<int>(random() % 20001) - 10000; });
  const auto gave = [&](const std::vector<int>& wanted) {
    EXPECT_OK(cudaGetLastError());
    EXPECT_OK(cudaDeviceSynchronize());
    return std::equal(wanted.begin(), wanted.end(), out);
  };

  std::vector<int> wanted = {std::accumulate(in, in + 77, 0), *std::max_element(in, in + threads)};
  reduce<<<1, threads>>>(in, out, 77);
  EXPECT(gave(wanted));

  wanted.resize(tile);
  std::partial_sum(in, in + tile, wanted.begin());
  scan<<<1, threads>>>(in, out);
  EXPECT(gave(wanted));

  std::partial_sort_copy(in, in + tile, wanted.begin(), wanted.end());
  sort<<<1, threads>>>(in, out);
  EXPECT(gave(wanted));

  wanted.assign(bins, 0);
  for (int i = 0; i < tile; ++i) ++wanted[in[i] & (bins - 1)];
  histogram<<<1, threads>>>(in, out);
  EXPECT(gave(wanted));

  wanted.assign(33, std::accumulate(in, in + 32, 0));
  std::partial_sum(in, in + 16, wanted.begin());
  std::partial_sum(in + 16, in + 32, wanted.begin() + 16);
  within_warp<<<1, 32>>>(in, out);
  EXPECT(gave(wanted));

  EXPECT_OK(cudaFree(in));
  EXPECT_OK(cudaFree(out));
  return exit_status();
}
