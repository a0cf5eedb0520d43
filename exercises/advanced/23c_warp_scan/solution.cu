// A warp holds its share of the array in registers: 64 rows of 32 values, a column a lane.
constexpr int rows = 64, warp_share = rows * 32;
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

__global__ void scan(const int* in, int* out, int n) {
  int before = 0;
  for (int first = 0; first < n; first += warp_share) {
    int sums[rows];
    const int total = scan_share(sums, in, first, n);
    store_share(sums, before, out, first, n);
    before += total;
  }
}

void solve(const int* in, int* out, int n, void* /*scratch*/) { scan<<<1, 32>>>(in, out, n); }
