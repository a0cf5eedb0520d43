// A row at a time, with a cooperative group's scan.
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__global__ void walk(const int* in, int* out, int n) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int carry = 0;
  for (int i = threadIdx.x; i - int(threadIdx.x) < n; i += 32) {
    const int sum = carry + cg::inclusive_scan(warp, i < n ? in[i] : 0);
    if (i < n) out[i] = sum;
    carry = warp.shfl(sum, 31);
  }
}

void solve(const int* in, int* out, int n, void*) { walk<<<1, 32>>>(in, out, n); }
