// Step 6: each warp has a ring of stages in shared memory, which cp.async keeps full. It needs
// sm_80.
#pragma once

#include <cuda_fp16.h>

#include "../../../6_special_topics/28_async_copy_pipeline/cp_async.cuh"
#include "../../../7_frontier/35_hpc_future/decoding/dependent_launch.cuh"
#include "share.cuh"

namespace w4a16 {

// Eight of these come to at most 99 KiB, which every GPU since sm_80 allows a block.
template <int tiles, int eights>
union Ring {
  static constexpr int depth = tiles > 4 ? 2 : tiles > 2 ? 3 : 4;

  struct Stage {
    uint4 codes[tiles][32];
    uint4 scales[tiles * 2];
    uint4 a[eights][2][32];
  } stages[depth];
  float4 sums[tiles * eights][32];  // once the stages are done with
};

// Takes up to `tiles` tiles of weights, and `eights` times 8 rows of a. A block leaves room for a
// second, so that the next kernel's can fill its rings while this one finishes.
template <int tiles, int eights>
__global__ void __launch_bounds__(256, 2) multiply_from_rings(Int4Product p) {
#if __CUDA_ARCH__ >= 800
  using MyRing = Ring<tiles, eights>;
  constexpr int warps = 8, depth = MyRing::depth;
  extern __shared__ uint4 int4_rings[];
  MyRing* rings = reinterpret_cast<MyRing*>(int4_rings);
  const int warp = warp_number(), lane = threadIdx.x % 32, slices = 2 * p.groups();
  const Share share(p);

  // Each block starts at another slice, so that they do not all ask L2 for the same lines of a.
  const int start = blockIdx.x % slices;
  const auto slice_at = [&](int place) {
    return start + place - (start + place < slices ? 0 : slices);
  };
  const auto copy_weights = [&](typename MyRing::Stage& to, int place) {
    if (place >= slices) return;
    const int slice = slice_at(place);
    const uint4* codes = share.codes_of(slice) + lane;
#pragma unroll
    for (int j = 0; j < tiles; ++j) copy_async(&to.codes[j][lane], codes + 32 * j, true);
    if (lane < 2 * tiles) copy_async(&to.scales[lane], share.scales_of(slice) + 4 * lane, true);
  };
  const auto copy_a = [&](typename MyRing::Stage& to, int place) {
    if (place >= slices) return;
    const int slice = slice_at(place);
#pragma unroll
    for (int i = 0; i < 2 * eights; ++i) {
      const int row = i / 2 * 8 + lane / 4, col = 64 * slice + i % 2 * 32 + lane % 4 * 8;
      copy_async(&to.a[i / 2][i % 2][lane], p.a.at(row, col), p.a.has(row, col));
    }
  };

  // No kernel writes the weights, but the one before may still be writing a.
  for (int i = 0; i < depth; ++i) copy_weights(rings[warp].stages[i], warp + i * warps);
  wait_for_earlier_kernels();
  for (int i = 0; i < depth; ++i) {
    copy_a(rings[warp].stages[i], warp + i * warps);
    commit_copies();
  }

  float4 sums[tiles][eights] = {};
#pragma unroll 1
  for (unsigned turn = 0; int(warp + turn * warps) < slices; ++turn) {
    const int refill = warp + (turn + depth) * warps;
    // Any sooner, and the next kernel's copies would hold up this one's.
    if (refill >= slices) let_next_kernel_start();
    auto& stage = rings[warp].stages[turn % depth];
    wait_for_copies<depth - 1>();
    __syncwarp();  // a lane reads scales that others copied

    uint4 a[eights][2];
#pragma unroll
    for (int i = 0; i < eights; ++i) a[i][0] = stage.a[i][0][lane], a[i][1] = stage.a[i][1][lane];
    const half2* scales = reinterpret_cast<const half2*>(stage.scales) + lane / 4;
#pragma unroll
    for (int j = 0; j < tiles; ++j) multiply_tile(sums[j], stage.codes[j][lane], scales[8 * j], a);

    __syncwarp();
    copy_a(stage, refill);
    copy_weights(stage, refill);
    commit_copies();
  }

#pragma unroll
  for (int i = 0; i < tiles * eights; ++i) rings[warp].sums[i][lane] = sums[i / eights][i % eights];
  __syncthreads();
  for (int i = warp; i < share.count * eights; i += warps) {
    store_total<warps>(p.c, i % eights * 8, 16 * (share.first + i / eights), rings[0].sums[i],
                       sizeof(MyRing) / sizeof(float4));
  }
#endif
}

}  // namespace w4a16
