// Blocks, tiles, coalesced groups, clusters, their collectives, and the grid-wide sync.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <initializer_list>

#include "expect.cuh"

namespace cg = cooperative_groups;

// Each thread works out for itself what it should get, and records the line of a mismatch.
__managed__ int failed_line;
#define CHECK(...) \
  if (!(__VA_ARGS__)) atomicMax(&failed_line, __LINE__)

struct Wide {
  int first;
  double second, third;
};

__device__ int sum_in_shared(cg::thread_group group, int* slots, int value) {
  slots[group.thread_rank()] = value;
  group.sync();
  int sum = 0;
  for (unsigned rank = 0; rank < group.size(); ++rank) sum += slots[rank];
  cg::sync(group);
  return sum;
}

__global__ void blocks_and_plain_groups() {
  __shared__ int slots[64];
  const cg::thread_block block = cg::this_thread_block();
  const unsigned rank = threadIdx.y * 16 + threadIdx.x;
  CHECK(block.thread_rank() == rank && block.size() == 64 && block.dim_threads().y == 4);
  CHECK(block.group_index().y == blockIdx.y && block.thread_index().x == threadIdx.x);
  CHECK(sum_in_shared(block, slots, 1) == 64);
  CHECK(sum_in_shared(cg::tiled_partition(block, 8), slots + rank / 8 * 8, rank % 8) == 28);
  CHECK(sum_in_shared(cg::tiled_partition<4>(block), slots + rank / 4 * 4, 2) == 8);

  const cg::grid_group grid = cg::this_grid();
  CHECK(!grid.is_valid() && grid.size() == 6 * 64 && grid.num_blocks() == 6);
  CHECK(grid.thread_rank() == (blockIdx.y * 2 + blockIdx.x) * 64 + rank);
}

template <int size>
__global__ void tiles() {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const cg::thread_block_tile<size> tile = cg::tiled_partition<size>(cg::this_thread_block());
  const int id = threadIdx.x, rank = id % size, first = id - rank;
  const unsigned everyone = ~0u >> (32 - size);
  CHECK(int(tile.thread_rank()) == rank && tile.size() == size);
  CHECK(int(tile.meta_group_rank()) == id / size && tile.meta_group_size() == 64 / size);
  CHECK(int(cg::tiled_partition<1>(warp).meta_group_rank()) == id % 32);

  CHECK(tile.shfl(id, size - 1) == first + size - 1);
  CHECK(tile.shfl_up(id, 1) == (rank > 0 ? id - 1 : id));
  CHECK(tile.shfl_down(id, 1) == (rank < size - 1 ? id + 1 : id));
  CHECK(tile.shfl_xor(id, size - 1) == (id ^ (size - 1)));
  CHECK(tile.shfl(Wide{id, 0.5, id + 0.25}, 0).third == first + 0.25);

  CHECK(tile.ballot(rank % 2 == 0) == (0x55555555 & everyone));
  CHECK(tile.any(id == 37) == (first == 37 / size * size));
  CHECK(tile.all(id != 37) == (first != 37 / size * size));
  CHECK(tile.match_any(rank / 2) == (3u << rank / 2 * 2 & everyone));
  int alike = 0;
  CHECK(tile.match_all(first, alike) == everyone && alike);

  CHECK(cg::reduce(tile, rank, cg::plus<int>()) == size * (size - 1) / 2);
  CHECK(cg::reduce(tile, float(id), cg::less<float>()) == first);
  CHECK(cg::reduce(tile, id, cg::greater<int>()) == first + size - 1);
  CHECK(cg::reduce(tile, 1u << rank, cg::bit_or<unsigned>()) == everyone);
  CHECK(cg::inclusive_scan(tile, 2) == 2 * rank + 2);
  CHECK(cg::exclusive_scan(tile, 2) == 2 * rank);
}

__global__ void partitions() {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int lane = warp.thread_rank(), label = lane % 3, rank = lane / 3;
  const int size = label == 2 ? 10 : 11;
  const cg::coalesced_group third = cg::labeled_partition(warp, label);
  CHECK(int(third.size()) == size && int(third.thread_rank()) == rank);
  CHECK(int(third.meta_group_rank()) == label && third.meta_group_size() == 3);
  CHECK(third.shfl(lane, 2) == label + 6);
  CHECK(third.shfl_up(lane, 1) == (rank > 0 ? lane - 3 : lane));
  CHECK(third.shfl_down(lane, 1) == (rank < size - 1 ? lane + 3 : lane));
  CHECK(third.ballot(lane < 9) == 7);
  CHECK(cg::reduce(third, 1, cg::plus<int>()) == size);
  CHECK(cg::exclusive_scan(third, 1) == rank);

  const cg::coalesced_group part = cg::binary_partition(warp, lane >= 5);
  CHECK(part.size() == (lane >= 5 ? 27 : 5) && part.meta_group_rank() == (lane >= 5));
  CHECK(int(cg::tiled_partition(third, 4).thread_rank()) == rank % 4);

  // Which lanes are here together is up to the GPU, but they all took the branch.
  if (lane % 2) {
    const cg::coalesced_group together = cg::coalesced_threads();
    CHECK(together.all(lane % 2) && together.size() <= 16);
    CHECK(cg::inclusive_scan(together, 1u) == together.thread_rank() + 1);
  }
}

template <int size>
__global__ void wide_tiles() {
  __shared__ cg::block_tile_memory<256> scratch;
  __shared__ int slots[256];
  const auto tile = cg::tiled_partition<size>(cg::this_thread_block(scratch));
  const int id = threadIdx.x, rank = id % size, first = id - rank;
  CHECK(int(tile.thread_rank()) == rank && tile.size() == size);
  CHECK(int(tile.meta_group_rank()) == id / size && tile.meta_group_size() == 256 / size);

  slots[id] = id;
  tile.sync();
  CHECK(slots[id ^ (size - 1)] == (id ^ (size - 1)));
  CHECK(tile.shfl(id + 0.5, 40) == first + 40.5);
  CHECK(tile.any(id == 137) == (first == 137 / size * size));
  CHECK(tile.all(id != 137) == (first != 137 / size * size));
  CHECK(cg::reduce(tile, rank, cg::plus<int>()) == size * (size - 1) / 2);
  CHECK(cg::inclusive_scan(tile, rank) == rank * (rank + 1) / 2);
  CHECK(cg::exclusive_scan(tile, 2) == 2 * rank);
  CHECK(int(cg::tiled_partition<32>(tile).meta_group_rank()) == rank / 32);
}

__device__ __align__(16) char letters[] = "the quick brown fox jumps over the lazy dog";

__global__ void one_for_all() {
  __shared__ __align__(16) char copied[2][48];
  __shared__ int calls;
  const cg::thread_block block = cg::this_thread_block();
  cg::invoke_one(block, [&](int first) { calls = first; }, 10);
  cg::memcpy_async(block, copied[0], letters, 39);
  cg::memcpy_async(block, copied[1], 48, letters + 1, 42);
  cg::wait_prior<1>(block);
  if (threadIdx.x < 39) CHECK(copied[0][threadIdx.x] == letters[threadIdx.x]);
  cg::wait(block);
  if (threadIdx.x < 42) CHECK(copied[1][41 - threadIdx.x] == letters[42 - threadIdx.x]);

  const auto warp = cg::tiled_partition<32>(block);
  const int ticket = cg::invoke_one_broadcast(warp, [&] { return atomicAdd(&calls, 1); });
  block.sync();
  CHECK(calls == 12 && warp.all(ticket == warp.shfl(ticket, 31)));
}

// In clusters of 2 by 2 blocks, in a grid of 4 by 2.
__global__ void clusters() {
#if __CUDA_ARCH__ >= 900
  __shared__ unsigned own, total;
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned rank = cluster.block_rank(), next = (rank + 1) % 4;
  CHECK(rank == blockIdx.y * 2 + blockIdx.x % 2 && cluster.num_blocks() == 4);
  CHECK(cluster.thread_rank() == rank * 64 + threadIdx.x && cluster.num_threads() == 256);
  CHECK(cluster.block_index().x == blockIdx.x % 2 && cluster.dim_blocks().y == 2);
  CHECK(cluster.dim_threads().x == 128);
  CHECK(cg::this_grid().cluster_rank() == blockIdx.x / 2 && cg::this_grid().num_clusters() == 2);

  if (threadIdx.x == 0) own = 100 + rank, total = 0;
  cluster.sync();
  CHECK(*cluster.map_shared_rank(&own, next) == 100 + next);
  CHECK(cluster.query_shared_rank(cluster.map_shared_rank(&own, next)) == next);
  atomicAdd(cluster.map_shared_rank(&total, threadIdx.x % 4), rank);
  cluster.barrier_arrive();
  cluster.barrier_wait();
  CHECK(total == 16 * (0 + 1 + 2 + 3));
#endif
}

void check_clusters() {
  int has_clusters = 0;
  EXPECT_OK(cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, 0));
  if (!has_clusters) return;
  cudaLaunchAttribute clustered{};
  clustered.id = cudaLaunchAttributeClusterDimension;
  clustered.val.clusterDim = {2, 2, 1};
  const cudaLaunchConfig_t config{dim3(4, 2), dim3(64), 0, nullptr, &clustered, 1};
  EXPECT_OK(cudaLaunchKernelEx(&config, clusters));
}

// Each round, every block takes the value of the next.
__global__ void rotate(int* values, int rounds) {
  const cg::grid_group grid = cg::this_grid();
  CHECK(grid.is_valid());
  const int own = grid.thread_rank(), count = grid.size();
  values[own] = own;
  for (int round = 0; round < rounds; ++round) {
    grid.sync();
    const int next = values[(own + blockDim.x) % count];
    cg::sync(grid);
    values[own] = next;
  }
  CHECK(values[own] == int(own + rounds * blockDim.x) % count);
}

void check_cooperative_launches() {
  constexpr int threads = 128;
  int per_multiprocessor = 0, multiprocessors = 0, rounds = 5;
  EXPECT_OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, rotate, threads, 0));
  EXPECT_OK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  const int blocks = per_multiprocessor * multiprocessors;
  int* values = nullptr;
  EXPECT_OK(cudaMalloc(&values, (blocks + 1) * threads * sizeof(int)));

  void* arguments[] = {&values, &rounds};
  EXPECT_OK(cudaLaunchCooperativeKernel((void*)rotate, blocks, threads, arguments));
  EXPECT_ERROR(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(&rotate), blocks + 1,
                                           threads, arguments),
               cudaErrorCooperativeLaunchTooLarge);
  EXPECT_ERROR(cudaGetLastError(), cudaErrorCooperativeLaunchTooLarge);

  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{dim3(3), dim3(threads), 0, nullptr, &cooperative, 1};
  EXPECT_OK(cudaLaunchKernelEx(&config, rotate, values, 2));
  EXPECT_OK(cudaFree(values));
}

int main() {
  require_gpu();
  blocks_and_plain_groups<<<dim3(2, 3), dim3(16, 4)>>>();
  for (auto* kernel : {tiles<1>, tiles<2>, tiles<8>, tiles<32>}) kernel<<<1, 64>>>();
  partitions<<<1, 64>>>();
  for (auto* kernel : {wide_tiles<64>, wide_tiles<128>}) kernel<<<2, 256>>>();
  one_for_all<<<1, 64>>>();
  EXPECT_OK(cudaGetLastError());
  check_clusters();
  check_cooperative_launches();
  EXPECT_OK(cudaDeviceSynchronize());
  expect_at(failed_line == 0, "a check in a kernel", __FILE__, failed_line);
  return exit_status();
}
