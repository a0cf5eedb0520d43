// Step 6: the ring's idea one level down. Each sliver's fragments are loaded while the sliver
// before is multiplied, even across the barrier, and the copies are spread between the slivers.
#pragma once

#include "../../common/gpu.cuh"
#include "cp_async.cuh"
#include "tile_order.cuh"
#include "warp_tile.cuh"

// start_copying(), for one `third` of this thread's chunks.
template <int threads, int rows>
__device__ void start_copying_third(Tile<rows>& tile, const Matrix<const half>& matrix, int top,
                                    int slice, int third) {
  constexpr int rows_a_pass = threads / 8, passes = rows / rows_a_pass;
  const int row = threadIdx.x / 8, chunk = threadIdx.x % 8, col = 64 * slice + 8 * chunk;
#pragma unroll
  for (int pass = 0; pass < passes; ++pass) {
    if (3 * pass / passes != third) continue;
    const int from = top + row + pass * rows_a_pass;
    copy_async(tile.chunk(row, chunk) + pass * threads, matrix.at(from, col),
               matrix.has(from, col));
  }
}

// A warp's own stores would write 16 bytes in each of eight rows. Passing the results through
// `patch` in shared memory lets it write whole lines of 128.
__device__ inline void store_in_lines(const WarpTile& warp, Tile<64>& patch, const Matrix<half>& c,
                                      Corner corner) {
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int strip = 0; strip < 8; ++strip) {
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      half* const chunk = reinterpret_cast<half*>(patch.chunk(8 * strip + lane / 4, j));
      store_pair(chunk + lane % 4 * 2, &warp.sums[strip / 2][j][strip % 2 * 2]);
    }
  }
  __syncwarp();
#pragma unroll
  for (int pass = 0; pass < 16; ++pass) {
    const int down = 4 * pass + lane / 8;
    const int row = corner.row + warp.top + down, col = corner.col + warp.left + lane % 8 * 8;
    if (c.has(row, col)) *reinterpret_cast<uint4*>(c.at(row, col)) = *patch.chunk(down, lane % 8);
  }
}

// A tile of 128 x `width`, which takes `width` threads.
template <int width, int stage_count>
__global__ void __launch_bounds__(width)
    multiply_fragments_ahead(HalfProduct product, TileOrder order) {
#if __CUDA_ARCH__ >= 800
  extern __shared__ __align__(128) uint4 shared_chunks[];
  const auto stage = [&](unsigned slice) -> Stage<128, width>& {
    return reinterpret_cast<Stage<128, width>*>(shared_chunks)[slice % stage_count];
  };
  const Corner corner = order.corner(blockIdx.x);
  const auto fetch_third = [&](int slice, int third) {
    start_copying_third<width>(stage(slice).a, product.a, corner.row, slice, third);
    start_copying_third<width>(stage(slice).b, product.b, corner.col, slice, third);
  };

  constexpr int ahead = stage_count - 1;
  for (int slice = 0; slice < ahead; ++slice) {
#pragma unroll
    for (int third = 0; third < 3; ++third) fetch_third(slice, third);
    commit_copies();
  }
  wait_for_copies<ahead - 1>();
  __syncthreads();

  WarpTile warp;
  WarpTile::Fragments fragments = warp.load(stage(0), 0);
  for (int slice = 0; slice < tiles_in(product.a.cols, 64); ++slice) {
#pragma unroll
    for (int sliver = 0; sliver < 3; ++sliver) {
      const WarpTile::Fragments next = warp.load(stage(slice), sliver + 1);
      fetch_third(slice + ahead, sliver);
      warp.multiply(fragments);
      fragments = next;
    }
    commit_copies();
    wait_for_copies<ahead - 1>();
    __syncthreads();  // the next stage is whole, and every warp has this one in its registers
    const WarpTile::Fragments next = warp.load(stage(slice + 1), 0);
    warp.multiply(fragments);
    fragments = next;
  }
  wait_for_copies<0>();
  __syncthreads();  // the stages become the warps' patches
  store_in_lines(warp, reinterpret_cast<Tile<64>*>(shared_chunks)[threadIdx.x / 32], product.c,
                 corner);
#endif
}

template <int width, int stage_count>
void launch_fragments_ahead(const ladder::Gpu& gpu, const HalfProduct& product) {
  gpu.require_sm(80, "cp.async");
  const auto kernel = multiply_fragments_ahead<width, stage_count>;
  constexpr size_t bytes = stage_count * sizeof(Stage<128, width>);
  gpu.allow_shared_bytes(kernel, bytes);
  const TileOrder order(product.c, 128, width, /*band_tiles=*/16);
  kernel<<<order.count(), width, bytes>>>(product, order);
}
