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

__global__ void scan(const int* in, int* out, int n) {
  int before_tile = 0;
  for (int index = 0; index * tile_size < n; ++index) {
    const int first = index * tile_size + threadIdx.x / 32 * warp_share;
    int sums[rows];
    const TileSums tile = combine_warps(scan_share(sums, in, first, n));
    store_share(sums, before_tile + tile.before_warp, out, first, n);
    before_tile += tile.total;
    __syncthreads();  // every warp has read the totals, which the next tile overwrites
  }
}

void solve(const int* in, int* out, int n, void* /*scratch*/) {
  scan<<<1, 32 * block_warps>>>(in, out, n);
}
