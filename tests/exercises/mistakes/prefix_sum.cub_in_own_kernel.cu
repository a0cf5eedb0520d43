// says: code from Thrust or CUB
#include <cub/warp/warp_scan.cuh>

__global__ void scan(const int* in, int* out, size_t n) {
  using Scan = cub::WarpScan<int>;
  __shared__ Scan::TempStorage room;
  int before = 0;
  for (size_t i = threadIdx.x; i - threadIdx.x < n; i += 32) {
    int sum = 0, total = 0;
    Scan(room).InclusiveSum(i < n ? in[i] : 0, sum, total);
    if (i < n) out[i] = before + sum;
    before += total;
  }
}

void solve(const int* in, int* out, size_t n) { scan<<<1, 32>>>(in, out, n); }
