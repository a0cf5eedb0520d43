// One warp is one tile, and takes the segments in turn.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void sum_segments(const int* in, const int* starts, int* out, int segments) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  for (int segment = 0; segment < segments; ++segment) {
    const int end = starts[segment + 1];
    for (int first = starts[segment], before = 0; first < end; first += 32) {
      const int i = first + warp.thread_rank();
      int sum = i < end ? in[i] : 0;
      for (unsigned reach = 1; reach < 32; reach *= 2) {
        const int earlier = warp.shfl_up(sum, reach);
        if (warp.thread_rank() >= reach) sum += earlier;
      }
      if (i < end) out[i] = before + sum;
      before += warp.shfl(sum, 31);
    }
  }
}

void solve(const int* in, const int* starts, int* out, int segments) {
  sum_segments<<<1, 32>>>(in, starts, out, segments);
}
