// Step 8, a preview of lesson 28. Its asynchronous copy, cp.async, goes from global to shared
// memory without passing through registers, while the thread that asked for it carries on. Before
// sm_80 the same calls make ordinary copies.
#pragma once

#include <cuda_pipeline.h>

#include <cstddef>

#include "matrix.cuh"
#include "tiling.cuh"

// A thread's share of copying slices, from column `start` of A on. `aligned` says that B's rows are
// whole quads long. A row beyond A copies the last real one again: its sums are never stored.
template <class T, bool aligned>
class SliceCopier {
 public:
  __device__ SliceCopier(Matrix a, Matrix b, Position tile, int start) : b_pitch_(b.cols) {
    const int thread = threadIdx.x;
    in_a_ = {thread / 8, thread % 8};
    in_b_ = {thread / b_across, thread % b_across * b_width};
#pragma unroll
    for (int pass = 0; pass < a_passes; ++pass) {
      a_[pass] = &a.at(min(tile.row + in_a_.row + pass * a_down, a.rows - 1), start + in_a_.col);
    }
    b_ = &b.at(start + in_b_.row, tile.col + in_b_.col);
    cols_left_ = b.cols - tile.col - in_b_.col;
  }

  // Copies `length` columns of A and rows of B, `ahead` of the next slice, and clears the rest.
  __device__ void copy_and_clear(Slices<T>& slices, int ahead, int length) const {
    for_each_copy(slices, ahead, 0, 1,
                  [=](float* to, const float* from, int floats, int i, bool inside) {
                    if (inside && i < length) {
                      __pipeline_memcpy_async(to, from, floats * sizeof(float));
                    } else {
                      for (int word = 0; word < floats; ++word) to[word] = 0;
                    }
                  });
  }

  // Makes one of `turns` shares of the copies of the next slice, which must be whole.
  __device__ void copy_share(Slices<T>& slices, int turn, int turns) {
    for_each_copy(slices, 0, turn, turns,
                  [](float* to, const float* from, int floats, int, bool inside) {
                    if (inside) __pipeline_memcpy_async(to, from, floats * sizeof(float));
                  });
    if (turn < turns - 1) return;
#pragma unroll
    for (int pass = 0; pass < a_passes; ++pass) a_[pass] += T::depth;
    b_ += T::depth * b_pitch_;
  }

  __device__ bool overhangs() const { return cols_left_ <= (b_passes - 1) * b_across; }

 private:
  // A goes a float at a time, to be transposed on the way: 8 lanes take one sector of a row. Of a
  // row of B a thread takes one quad, or else four floats that lie a quarter of the tile apart.
  static constexpr int a_down = T::threads / 8, a_passes = T::rows / a_down;
  static constexpr int b_across = T::cols / 4, b_down = T::threads / b_across;
  static constexpr int b_width = aligned ? 4 : 1, b_passes = 4 / b_width;

  template <class Copy>
  __device__ void for_each_copy(Slices<T>& slices, int ahead, int first, int stride,
                                Copy copy) const {
#pragma unroll
    for (int n = first; n < a_passes * T::depth / 8; n += stride) {
      const int pass = n / (T::depth / 8), i = n % (T::depth / 8) * 8;
      copy(&slices.a[in_a_.col + i][in_a_.row + pass * a_down], a_[pass] + ahead + i, 1,
           in_a_.col + i, true);
    }
#pragma unroll
    for (int i = first * b_down; i < T::depth; i += stride * b_down) {
      const float* const row = b_ + (ahead + i) * b_pitch_;
#pragma unroll
      for (int col = 0; col < b_passes * b_across; col += b_across) {
        copy(&slices.b[in_b_.row + i][in_b_.col + col], row + col, b_width, in_b_.row + i,
             col < cols_left_);
      }
    }
  }

  ptrdiff_t b_pitch_;
  Position in_a_, in_b_;
  int cols_left_;
  const float *a_[a_passes], *b_;
};

// Stores a thread's sums so that a warp writes whole sectors, which matters when K is short. If C's
// rows are not aligned for quads, a warp first lines its sums up in `spare` shared memory.
template <class T, bool aligned>
__device__ void store_coalesced(Matrix c, Position tile, float* spare,
                                const float (&sums)[T::thread_rows][T::thread_cols]) {
  const Position piece = T::piece(), square = T::first_square();
  const int lane = threadIdx.x % 32;
  float* const lines = spare + threadIdx.x / 32 * 32 * T::thread_cols;
#pragma unroll
  for (int i = 0; i < T::thread_rows; ++i) {
    const int row = tile.row + i / 4 * T::down + i % 4;
#pragma unroll
    for (int j = 0; j < T::thread_cols; j += 4) {
      // A quad needs four neighbouring registers. Adding zero makes copies, and leaves the compiler
      // free to keep the sums wherever suits the main loop.
      const float4 quad = make_float4(sums[i][j] + 0.0f, sums[i][j + 1] + 0.0f,
                                      sums[i][j + 2] + 0.0f, sums[i][j + 3] + 0.0f);
      const int col = square.col + j / 4 * T::across;
      if (!aligned) {
        const int line = lane / T::lanes_across;
        *reinterpret_cast<float4*>(&lines[line * T::warp_cols + col - piece.col]) = quad;
      } else if (c.contains(row + square.row, tile.col + col)) {
        *reinterpret_cast<float4*>(&c.at(row + square.row, tile.col + col)) = quad;
      }
    }
    if (aligned) continue;
    __syncwarp();
#pragma unroll
    for (int j = 0; j < T::thread_cols; ++j) {
      const unsigned word = 32 * j + lane;
      c.store(row + piece.row + word / T::warp_cols * 4, tile.col + piece.col + word % T::warp_cols,
              lines[word]);
    }
    __syncwarp();
  }
}

template <class T>
using Ring = Slices<T>[T::stages];

// Step 8: step 7 with a ring of slices in dynamic shared memory, all but one of them still
// arriving. The last slice, which K may cut short, goes first, so the main loop never tests for K's
// end. Until part 4 splits K, `stretch` is all of it and blockIdx.y is 0.
template <class T, bool aligned>
__global__ void __launch_bounds__(T::threads, 1)
    multiply_async(Matrix a, Matrix b, Matrix c, int stretch) {
  constexpr int stages = T::stages, copy_turns = T::depth < 16 ? T::depth / 2 : 8;
  extern __shared__ float4 ring_memory[];
  auto* const ring = reinterpret_cast<Slices<T>*>(ring_memory);
  const Position tile = tile_of_block(c, T::rows, T::cols), square = T::first_square();
  const int start = blockIdx.y * stretch, length = min(stretch, a.cols - start);
  SliceCopier<T, aligned> copier(a, b, tile, start);
  float sums[T::thread_rows][T::thread_cols] = {};
  Operands<T> operands[2];
  int current = 0, vacant = stages - 1;
  int slices_left = (length - 1) / T::depth + 1;

  // Each slice is one commit, even if empty, so that the wait always counts the same.
  const auto await_oldest_slice = [] {
    __pipeline_wait_prior(stages - 2);  // this thread's copies
    __syncthreads();                    // everyone's
  };
  const auto multiply_slice = [&](bool refill) {
#pragma unroll
    for (int i = 0; i < T::depth; ++i) {
      if (i == T::depth - 1) {
        vacant = current;
        // Operands are read one turn early, so after the last slice they come from it again.
        if (refill || slices_left > 1) current = current + 1 == stages ? 0 : current + 1;
        await_oldest_slice();
      }
      operands[(i + 1) % 2].read(ring[current], (i + 1) % T::depth, square);
      if (refill && i < copy_turns) copier.copy_share(ring[vacant], i, copy_turns);
      if (i == copy_turns - 1) __pipeline_commit();
      add_outer_product(sums, operands[i % 2].a_column, operands[i % 2].b_row);
    }
  };

  const int last = (slices_left - 1) * T::depth;
  copier.copy_and_clear(ring[0], last, length - last);
  __pipeline_commit();
  for (int stage = 1; stage < stages; ++stage) {
    if (copier.overhangs()) copier.copy_and_clear(ring[stage], 0, 0);  // no copy will land there
  }
  for (int stage = 1; stage < stages - 1; ++stage) {
    if (stage < slices_left) copier.copy_share(ring[stage], 0, 1);
    __pipeline_commit();
  }
  await_oldest_slice();
  operands[0].read(ring[current], 0, square);

#pragma unroll 1
  for (; slices_left >= stages; --slices_left) multiply_slice(/*refill=*/true);
#pragma unroll 1
  for (; slices_left > 0; --slices_left) multiply_slice(/*refill=*/false);

  __syncthreads();  // the ring is now spare
  c.data += size_t{blockIdx.y} * c.rows * c.cols;
  store_coalesced<T, aligned>(c, tile, reinterpret_cast<float*>(ring_memory), sums);
}
