// Step 8 borrows lesson 28's asynchronous copy (cp.async, from sm_80), which goes from global to
// shared memory without passing through registers, while the thread that asked for it carries on.
#pragma once

#include <cuda_pipeline.h>

#include <cstddef>

#include "matrix.cuh"
#include "vector_kernels.cuh"

// A thread's share of copying slices. It tests no edge of the tile: a row or column beyond the
// matrix copies the last real one again, and the sums that this spoils are never stored.
template <class T, bool aligned>
class SliceCopier {
 public:
  __device__ SliceCopier(Matrix a, Matrix b, Position tile) : b_pitch_(b.cols) {
    const int thread = threadIdx.x;
    in_a_ = {thread / a_across, thread % a_across};
    in_b_ = {thread / b_across, thread % b_across * b_width};
#pragma unroll
    for (int pass = 0; pass < a_passes; ++pass) {
      a_[pass] = &a.at(min(tile.row + in_a_.row + pass * a_down, a.rows - 1), in_a_.col);
    }
    b_ = &b.at(in_b_.row, min(tile.col + in_b_.col, b.cols - b_width));
  }

  // Copies `length` columns of A and rows of B, from `start` on, and fills the rest with zeros.
  template <bool whole = false>
  __device__ void copy(Slices<T>& slices, int start, int length) const {
#pragma unroll
    for (int pass = 0; pass < a_passes; ++pass) {
#pragma unroll
      for (int i = 0; i < T::depth; i += a_across) {
        copy_or_clear<1>(&slices.a[in_a_.col + i][in_a_.row + pass * a_down], a_[pass] + start + i,
                         whole || in_a_.col + i < length);
      }
    }
#pragma unroll
    for (int i = 0; i < T::depth; i += b_down) {
      copy_or_clear<b_width>(&slices.b[in_b_.row + i][in_b_.col], b_ + (start + i) * b_pitch_,
                             whole || in_b_.row + i < length);
    }
  }

  // Copies the next whole slice. Moving pointers on costs less than working them out afresh.
  __device__ void copy_next(Slices<T>& slices) {
    copy</*whole=*/true>(slices, 0, T::depth);
#pragma unroll
    for (int pass = 0; pass < a_passes; ++pass) a_[pass] += T::depth;
    b_ += T::depth * b_pitch_;
  }

 private:
  // A goes a float at a time, to be transposed on the way: 8 lanes take one sector of a row.
  static constexpr int a_across = 8, a_down = T::threads / a_across, a_passes = T::rows / a_down;
  static constexpr int b_width = aligned ? 4 : 1;
  static constexpr int b_across = T::cols / b_width, b_down = T::threads / b_across;
  static_assert(b_down >= 1, "each thread copies from one place across B");

  template <int floats>
  __device__ static void copy_or_clear(float* to, const float* from, bool exists) {
    if (exists) {
      __pipeline_memcpy_async(to, from, floats * sizeof(float));
    } else {
      for (int i = 0; i < floats; ++i) to[i] = 0;
    }
  }

  ptrdiff_t b_pitch_;
  Position in_a_, in_b_;
  const float *a_[a_passes], *b_;
};

// Step 8: step 7 with a ring of `stages` slices in dynamic shared memory, all but one of them still
// arriving. The last slice, which K may cut short, goes first, so the main loop tests no bounds.
template <class T, int stages, bool aligned>
__global__ void __launch_bounds__(T::threads, T::resident_blocks)
    multiply_async(Matrix a, Matrix b, Matrix c) {
  extern __shared__ float4 ring_memory[];
  auto* const ring = reinterpret_cast<Slices<T>*>(ring_memory);
  const Position tile = tile_of_block(c, T::rows, T::cols), square = T::first_square();
  SliceCopier<T, aligned> copier(a, b, tile);
  float sums[T::thread_rows][T::thread_cols] = {};
  Operands<T> operands[2];
  int current = 0, vacant = stages - 1;
  int slices_left = (a.cols - 1) / T::depth + 1;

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
      if (i == 0) {
        if (refill) copier.copy_next(ring[vacant]);
        __pipeline_commit();
      }
      add_outer_product(sums, operands[i % 2].a_column, operands[i % 2].b_row);
    }
  };

  const int last_start = (slices_left - 1) * T::depth;
  copier.copy(ring[0], last_start, a.cols - last_start);
  __pipeline_commit();
  for (int stage = 1; stage < stages - 1; ++stage) {
    if (stage < slices_left) copier.copy_next(ring[stage]);
    __pipeline_commit();
  }
  await_oldest_slice();
  operands[0].read(ring[current], 0, square);

#pragma unroll 1
  for (; slices_left >= stages; --slices_left) multiply_slice(/*refill=*/true);
#pragma unroll 1
  for (; slices_left > 0; --slices_left) multiply_slice(/*refill=*/false);

  store_squares<T::row_stride, T::col_stride>(c, tile.row + square.row, tile.col + square.col,
                                              sums);
}
