// Part 3, steps 7 and 8: the last few percent come from trying sizes, so these are templates.
#pragma once

#include <cstddef>

#include "../../common/lesson.cuh"
#include "loads.cuh"
#include "matrix.cuh"
#include "ring.cuh"
#include "tiling.cuh"

// Step 7: step 6 for any tiling. With 128 sums a thread there is room for few warps, and no other
// will hide this one's waiting. So it also reads its operands from shared memory one turn early.
template <class T>
__global__ void __launch_bounds__(T::threads, 1) multiply_tuned(Matrix a, Matrix b, Matrix c) {
  static_assert(T::stages == 2, "this kernel has two buffers");
  __shared__ Slices<T> slices[2];
  const Position tile = tile_of_block(c, T::rows, T::cols), square = T::first_square();

  // A thread fetches several quads of each slice, so many rows apart.
  constexpr int a_across = T::depth / 4, a_down = T::threads / a_across;
  constexpr int b_across = T::cols / 4, b_down = T::threads / b_across;
  const int thread = threadIdx.x;
  const Position in_a{thread / a_across, thread % a_across * 4};
  const Position in_b{thread / b_across, thread % b_across * 4};
  float4 from_a[T::rows / a_down], from_b[T::depth / b_down];

  const auto fetch = [&](int start) {
#pragma unroll
    for (int i = 0; i < T::rows / a_down; ++i) {
      from_a[i] = a.load_quad(tile.row + in_a.row + i * a_down, start + in_a.col);
    }
#pragma unroll
    for (int i = 0; i < T::depth / b_down; ++i) {
      from_b[i] = b.load_quad(start + in_b.row + i * b_down, tile.col + in_b.col);
    }
  };
  const auto deliver = [&](Slices<T>& to) {
#pragma unroll
    for (int i = 0; i < T::rows / a_down; ++i) {
      to.a[in_a.col + 0][in_a.row + i * a_down] = from_a[i].x;
      to.a[in_a.col + 1][in_a.row + i * a_down] = from_a[i].y;
      to.a[in_a.col + 2][in_a.row + i * a_down] = from_a[i].z;
      to.a[in_a.col + 3][in_a.row + i * a_down] = from_a[i].w;
    }
#pragma unroll
    for (int i = 0; i < T::depth / b_down; ++i) {
      *reinterpret_cast<float4*>(&to.b[in_b.row + i * b_down][in_b.col]) = from_b[i];
    }
    __syncthreads();
  };

  float sums[T::thread_rows][T::thread_cols] = {};
  Operands<T> operands[2];
  int buffer = 0;
  fetch(0);
  deliver(slices[buffer]);
  operands[0].read(slices[buffer], 0, square);
  for (int start = 0; start < a.cols; start += T::depth) {
    fetch(start + T::depth);  // zeros after the last slice
#pragma unroll
    for (int i = 0; i < T::depth; ++i) {
      if (i == T::depth - 1) {  // the next operands are the first of the next slice
        buffer = 1 - buffer;
        deliver(slices[buffer]);
      }
      operands[(i + 1) % 2].read(slices[buffer], (i + 1) % T::depth, square);
      add_outer_product(sums, operands[i % 2].a_column, operands[i % 2].b_row);
    }
  }
  store_squares(c, {tile.row + square.row, tile.col + square.col}, T::down, T::across, sums);
}

// From sweeps on an H100 and an H200.
using Sums8x16 = Tiling<128, 128, 8, 64, 64, 8, 2>;
using Wide = Tiling<128, 256, 8, 32, 128, 4, 4>;

inline void tuning_steps(const ladder::Gpu& gpu, ladder::Experiment& product, Matrix a, Matrix b,
                         Matrix c) {
  product.step("8 x 16 sums a thread", [&] {
    multiply_tuned<Sums8x16>
        <<<count_tiles(c, Sums8x16::rows, Sums8x16::cols), Sums8x16::threads>>>(a, b, c);
  });
  product.step("cp.async (from lesson 28)", [&] {
    const auto kernel = b.cols % 4 == 0 ? multiply_async<Wide, true> : multiply_async<Wide, false>;
    gpu.require_sm(80, "cp.async");
    gpu.allow_shared_bytes(kernel, sizeof(Ring<Wide>));
    kernel<<<count_tiles(c, Wide::rows, Wide::cols), Wide::threads, sizeof(Ring<Wide>)>>>(
        a, b, c, /*stretch=*/a.cols);
  });
}

// Occupancy is the share of a multiprocessor's thread slots that a kernel can fill. Its registers
// and shared memory decide how many blocks fit at once.
inline void show_occupancy(ladder::Lesson& lesson) {
  const ladder::Gpu& gpu = lesson.gpu();
  const auto show = [&](const char* step, auto kernel, int threads, size_t ring_bytes = 0) {
    cudaFuncAttributes attributes{};
    CUDA_CHECK(cudaFuncGetAttributes(&attributes, kernel));
    int blocks = 0;
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, ring_bytes));
    lesson.print(
        ladder::format("  %-34s %9d %13zu %9d%%", step, attributes.numRegs,
                       attributes.sharedSizeBytes + ring_bytes,
                       100 * blocks * threads / gpu.properties.maxThreadsPerMultiProcessor));
  };
  lesson.print(
      ladder::format("\n  %-34s %9s %13s %10s", "step", "registers", "shared bytes", "occupancy"));
  show("naive", multiply_naive, 1024);
  show("coalesced", multiply_coalesced, 1024);
  show("shared tiles", multiply_shared_tiles, 1024);
  show("register tiles", multiply_register_tiles, 256);
  show("vectorised", multiply_vectorised, 256);
  show("warp tiles, double buffered", multiply_double_buffered, 256);
  show("8 x 16 sums a thread", multiply_tuned<Sums8x16>, Sums8x16::threads);
  if (gpu.compiled_for < 80) return;
  gpu.allow_shared_bytes(multiply_async<Wide, true>, sizeof(Ring<Wide>));
  show("cp.async (from lesson 28)", multiply_async<Wide, true>, Wide::threads, sizeof(Ring<Wide>));
}
