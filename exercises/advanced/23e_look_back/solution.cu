#include <cuda/atomic>

// A warp holds its share of the array in registers: 64 rows of 32 values, a column a lane.
constexpr int rows = 64, warp_share = rows * 32;
constexpr int block_warps = 8, tile_size = block_warps * warp_share;
constexpr unsigned all_lanes = 0xffffffff;

// Gives each lane the sum of the values up to its own.
__device__ int scan_row(int value) {
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    const int below = __shfl_up_sync(all_lanes, value, distance);
    if (lane >= distance) value += below;
  }
  return value;
}

// Scans the share from in[first] on as if nothing came before it, and returns its total.
__device__ int scan_share(int (&sums)[rows], const int* in, int first, int n) {
  const int mine = first + threadIdx.x % 32;
#pragma unroll
  for (int row = 0; row < rows; ++row) sums[row] = mine + 32 * row < n ? in[mine + 32 * row] : 0;

  int total = 0;
#pragma unroll
  for (int row = 0; row < rows; ++row) {
    sums[row] = total + scan_row(sums[row]);
    total = __shfl_sync(all_lanes, sums[row], 31);
  }
  return total;
}

__device__ void store_share(const int (&sums)[rows], int before, int* out, int first, int n) {
  const int mine = first + threadIdx.x % 32;
#pragma unroll
  for (int row = 0; row < rows; ++row) {
    if (mine + 32 * row < n) out[mine + 32 * row] = before + sums[row];
  }
}

struct TileSums {
  int before_warp, total;
};

// Adds up the totals of the block's warps.
__device__ TileSums combine_warps(int warp_total) {
  __shared__ int warp_totals[block_warps];
  const int warp = threadIdx.x / 32;
  if (threadIdx.x % 32 == 0) warp_totals[warp] = warp_total;
  __syncthreads();
  TileSums tile{0, 0};
  for (int other = 0; other < block_warps; ++other) {
    if (other == warp) tile.before_warp = tile.total;
    tile.total += warp_totals[other];
  }
  return tile;
}

// What is known of a tile, above its value. They share a word, so relaxed order is enough.
using Status = unsigned long long;
using AtomicStatus = cuda::atomic_ref<Status, cuda::thread_scope_device>;
constexpr Status own_total = 1ull << 32, running_total = 2ull << 32;

__device__ void publish(Status& status, Status known, int value) {
  AtomicStatus(status).store(known | unsigned(value), cuda::memory_order_relaxed);
}

__device__ Status wait_for(Status& status) {
#pragma unroll 1
  for (int poll = 0; poll < 1 << 25; ++poll) {
    const Status seen = AtomicStatus(status).load(cuda::memory_order_relaxed);
    if (seen != 0) return seen;
  }
  __trap();  // after many seconds: a bug ends in an error, not a hang
  return 0;
}

// A warp adds up earlier tiles' offers, 32 at a time, back to the nearest running total.
__device__ int look_back(Status* statuses, int index) {
  const int lane = threadIdx.x % 32;
  int sum = 0;
  for (int other = index - 1 - lane;; other -= 32) {
    const Status seen = other >= 0 ? wait_for(statuses[other]) : running_total;
    const unsigned finished = __ballot_sync(all_lanes, seen >= running_total);
    if (finished == 0 || lane < __ffs(finished)) sum += int(seen);
    if (finished != 0) return __shfl_sync(all_lanes, scan_row(sum), 31);
  }
}

// `statuses` starts as zeros, with a ticket counter after the last tile's word. With three blocks
// on a multiprocessor, two can move data while one looks back.
__global__ void __launch_bounds__(32 * block_warps, 3)
    scan(const int* in, int* out, int n, Status* statuses) {
  __shared__ int index, before_tile;
  // Tickets number the tiles in starting order, so a block waits only for those that have started.
  if (threadIdx.x == 0) {
    index = AtomicStatus(statuses[gridDim.x]).fetch_add(1, cuda::memory_order_relaxed);
  }
  __syncthreads();

  const int first = index * tile_size + threadIdx.x / 32 * warp_share;
  int sums[rows];
  const TileSums tile = combine_warps(scan_share(sums, in, first, n));
  if (threadIdx.x < 32) {
    if (threadIdx.x == 0) publish(statuses[index], own_total, tile.total);
    const int before = look_back(statuses, index);
    if (threadIdx.x == 0) {
      publish(statuses[index], running_total, before + tile.total);
      before_tile = before;
    }
  }
  __syncthreads();
  store_share(sums, before_tile + tile.before_warp, out, first, n);
}

void solve(const int* in, int* out, int n, void* scratch) {
  const int tiles = (n + tile_size - 1) / tile_size;
  cudaMemsetAsync(scratch, 0, (tiles + 1) * sizeof(Status));
  scan<<<tiles, 32 * block_warps>>>(in, out, n, static_cast<Status*>(scratch));
}
