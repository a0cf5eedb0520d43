// Step 4: stream-K. The last wave's work is cut evenly, wherever its tiles begin and end.
#pragma once

#include "../../7_frontier/35_hpc_future/decoding/dependent_launch.cuh"
#include "../../common/lesson.cuh"
#include "block_product.cuh"
#include "schedule.cuh"

template <int side>
__global__ void __launch_bounds__(128)
    multiply_stream_k(HalfProduct product, Schedule schedule, float* workspace) {
#if __CUDA_ARCH__ >= 800
  let_next_kernel_start();
  Pieces pieces(schedule, blockIdx.x);
  for (Piece piece{}; pieces.next(schedule, piece);) {
    const Corner corner = schedule.order.corner(piece.tile);
    BlockProduct<side> tile;
    tile.add(product, corner, piece.first, piece.end);
    if (piece.tile < schedule.whole) {
      tile.store(product.c, corner);
    } else {
      const int slot = schedule.slot_of(piece.tile, blockIdx.x);
      tile.store(schedule.sums_in(workspace, slot, product.c, corner), {0, 0});
    }
  }
#endif
}

// The fix-up. Each shared tile has `blocks_a_tile` blocks, and a thread adds two neighbours in it.
__global__ void __launch_bounds__(128, 4)
    add_pieces(Matrix<half> c, Schedule schedule, float* workspace, int blocks_a_tile) {
  const int shared = blockIdx.x / blocks_a_tile, tile = schedule.whole + shared;
  const int first = schedule.slot_of(tile, schedule.sharer_of(shared * schedule.slices));
  const int last = schedule.slot_of(tile, schedule.sharer_of((shared + 1) * schedule.slices - 1));
  const Corner corner = schedule.order.corner(tile);
  const int element = 2 * (blockIdx.x % blocks_a_tile * 128 + threadIdx.x);
  const int row = element / schedule.order.width, col = element % schedule.order.width;
  wait_for_earlier_kernels();
  if (!c.has(corner.row + row, corner.col + col)) return;

  // The loads of a batch do not wait for each other.
  constexpr int batch = 16;
  float pair[2] = {};
  for (int slot = first; slot <= last; slot += batch) {
    float2 parts[batch] = {};
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const float* part = schedule.sums_in(workspace, slot + i, c, corner).at(row, col);
      if (slot + i <= last) parts[i] = __ldcg(reinterpret_cast<const float2*>(part));
    }
#pragma unroll
    for (const float2& part : parts) pair[0] += part.x, pair[1] += part.y;
  }
  store_pair(c.at(corner.row + row, corner.col + col), pair);
}

// From sm_90 this is a programmatic dependent launch, as in lesson 35: its blocks get ready while
// the product's are still running.
inline void launch_fix_up(const ladder::Gpu& gpu, const Matrix<half>& c, const Schedule& schedule,
                          float* workspace) {
  if (schedule.sharers == 0) return;
  const int elements = std::min(schedule.order.height, c.rows) * schedule.order.width;
  const int blocks_a_tile = tiles_in(elements, 2 * 128);
  launch(add_pieces, blocks_a_tile * schedule.shared_tiles(), 128, /*stream=*/nullptr,
         can_overlap(gpu), c, schedule, workspace, blocks_a_tile);
}

template <int side>
void launch_stream_k(const ladder::Gpu& gpu, const HalfProduct& product, const Schedule& schedule,
                     float* workspace) {
  constexpr size_t bytes = BlockProduct<side>::shared_bytes;
  gpu.allow_shared_bytes(multiply_stream_k<side>, bytes);
  multiply_stream_k<side><<<schedule.blocks, 128, bytes>>>(product, schedule, workspace);
  launch_fix_up(gpu, product.c, schedule, workspace);
}
