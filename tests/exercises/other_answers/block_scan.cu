// 1024 threads with one value each. Every warp scans the warps' totals too.
__device__ int scan_lanes(int value) {
  for (unsigned step = 1; step < 32; step <<= 1) {
    const int other = __shfl_up_sync(~0u, value, step);
    value += threadIdx.x % 32 >= step ? other : 0;
  }
  return value;
}

__global__ void walk(const int* in, int* out, int n) {
  __shared__ int totals[2][32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (int start = 0, carry = 0, side = 0; start < n; start += 1024, side ^= 1) {
    const int i = start + threadIdx.x, sum = scan_lanes(i < n ? in[i] : 0);
    if (lane == 31) totals[side][warp] = sum;
    __syncthreads();
    const int total = totals[side][lane], running = scan_lanes(total);
    const int before = carry + __shfl_sync(~0u, running - total, warp);
    if (i < n) out[i] = before + sum;
    carry += __shfl_sync(~0u, running, 31);
  }
}

void solve(const int* in, int* out, int n, void*) { walk<<<1, 1024>>>(in, out, n); }
