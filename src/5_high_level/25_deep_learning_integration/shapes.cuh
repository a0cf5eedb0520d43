// Part 3: three kinds of row that a block's registers do not suit, and a softmax for each.
#pragma once

#include <cooperative_groups.h>

#include <cstddef>
#include <cstdint>

#include "../../common/lesson.cuh"
#include "problem.cuh"
#include "rows.cuh"
#include "softmax.cuh"

// ---- Narrow rows: several rows a warp -----------------------------------------------------------

// A row of 64 values is 8 chunks, so it gets 8 lanes, and a warp takes four rows. A shuffle over a
// distance of 4, 2 or 1 stays within those 8 lanes. There is no shared memory and no barrier.
__global__ void softmax_of_64(const __half* in, __half* out, int rows) {
  const size_t row = size_t{blockIdx.x} * 32 + threadIdx.x / 8;
  const int lane = threadIdx.x % 8;
  // Lanes past the last row must not return, because the shuffles name the whole warp.
  const bool inside = row < static_cast<size_t>(rows);
  Chunk<__half, 8> chunk = load_chunk<8>(inside ? in + row * 64 : in, lane);

  float peak = lowest_finite<float>();
  for (const __half value : chunk.values) peak = max(peak, widen(value));
  for (int distance = 4; distance > 0; distance /= 2) {
    peak = max(peak, __shfl_xor_sync(0xffffffff, peak, distance));
  }

  float powers[8], sum = 0;
  for (int i = 0; i < 8; ++i) {
    powers[i] = exponential(widen(chunk.values[i]) - peak);
    sum += powers[i];
  }
  for (int distance = 4; distance > 0; distance /= 2) {
    sum += __shfl_xor_sync(0xffffffff, sum, distance);
  }

  const float scale = inverse_or_zero(sum);
  for (int i = 0; i < 8; ++i) chunk.values[i] = narrow<__half>(powers[i] * scale);
  if (inside) store_chunk(out + row * 64, lane, chunk);
}

void compare_narrow(ladder::Lesson& lesson, const ladder::Shape& shape) {
  RowProblem problem = softmax_problem(shape);
  const __half* in = problem.in.data();
  __half* out = problem.out.data();
  const int rows = problem.rows;

  auto softmax = problem.experiment(lesson, "softmax_narrow");
  softmax.step("row in registers", [&] { softmax_in_registers<<<rows, 32>>>(in, out, 64); });
  softmax.step("several rows a warp",
               [&] { softmax_of_64<<<ladder::ceil_div(rows, 32), 256>>>(in, out, rows); });
}

// ---- Rows of odd width: a head, a body and a tail -----------------------------------------------

// The online softmax for a row that may start anywhere. The body is every whole, aligned chunk in
// it. At most 7 values lie before that and 7 after, and the first threads take one each.
__global__ void softmax_peeled(const __half* in, __half* out, int cols) {
  const __half* in_row = row_of_block(in, cols);
  __half* out_row = row_of_block(out, cols);
  const int past_boundary = reinterpret_cast<uintptr_t>(in_row) / sizeof(__half) % 8;
  const int head = min((8 - past_boundary) % 8, cols);
  const int chunks = (cols - head) / 8;
  const int thread = threadIdx.x;
  const int edge_col = thread < head ? thread : thread + 8 * chunks;

  const float edge = edge_col < cols ? widen(in_row[edge_col]) : -INFINITY;
  float own_peak = max(edge, lowest_finite<float>()), sum = exponential(edge - own_peak);
  for (int index = thread; index < chunks; index += 256) {
    const Chunk<__half, 8> chunk = load_chunk<8>(in_row + head, index);
    const float old_peak = own_peak;
    for (const __half value : chunk.values) own_peak = max(own_peak, widen(value));
    sum *= exponential(old_peak - own_peak);
    for (const __half value : chunk.values) sum += exponential(widen(value) - own_peak);
  }
  const float peak = block_max(own_peak);
  const float scale = inverse_or_zero(block_sum(sum * exponential(own_peak - peak)));

  if (edge_col < cols) out_row[edge_col] = narrow<__half>(exponential(edge - peak) * scale);
  for (int index = thread; index < chunks; index += 256) {
    Chunk<__half, 8> chunk = load_chunk<8>(in_row + head, index);
    for (__half& value : chunk.values) {
      value = narrow<__half>(exponential(widen(value) - peak) * scale);
    }
    store_chunk(out_row + head, index, chunk);
  }
}

void compare_odd(ladder::Lesson& lesson, const ladder::Shape& shape) {
  RowProblem problem = softmax_problem(shape);
  const __half* in = problem.in.data();
  __half* out = problem.out.data();
  const int rows = problem.rows, cols = problem.cols;

  auto softmax = problem.experiment(lesson, "softmax_odd");
  softmax.step("online", [&] { softmax_online<__half, 1><<<rows, 256>>>(in, out, cols); });
  softmax.step("head, body and tail", [&] { softmax_peeled<<<rows, 256>>>(in, out, cols); });
}

// ---- Long rows: a cluster holds one -------------------------------------------------------------

// Eight blocks share a row of up to 131072 values, a multiple of 64. Each holds an eighth in its
// registers, sums it against its own peak, and then reads the peaks and sums of all eight.
__global__ void __launch_bounds__(512)
    softmax_in_cluster([[maybe_unused]] const __half* in, [[maybe_unused]] __half* out,
                       [[maybe_unused]] int cols) {
#if __CUDA_ARCH__ >= 900
  const cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
  const int share = cols / 8, chunks = share / 8;
  float held[4][8];
  hold_row(row_of_block(in, share), chunks, held);

  float own_peak = lowest_finite<float>(), own_sum = 0;
#pragma unroll
  for (int slot = 0; slot < 4; ++slot) {
    for (const float value : held[slot]) own_peak = max(own_peak, value);
  }
  own_peak = block_max(own_peak);
#pragma unroll
  for (int slot = 0; slot < 4; ++slot) {
    for (float& value : held[slot]) {
      value = exponential(value - own_peak);
      if (held_index(slot) < chunks) own_sum += value;
    }
  }
  own_sum = block_sum(own_sum);

  __shared__ float2 peak_and_sum;
  if (threadIdx.x == 0) peak_and_sum = make_float2(own_peak, own_sum);
  cluster.sync();  // every block has written its pair
  const float2 other = *cluster.map_shared_rank(&peak_and_sum, threadIdx.x % 8);
  cluster.barrier_arrive();  // the first half of a sync: this block has read the others
  const float peak = lanes_max(other.x, 8);
  const float sum = lanes_sum(other.y * exponential(other.x - peak), 8);
  const float scale = exponential(own_peak - peak) * inverse_or_zero(sum);

#pragma unroll
  for (int slot = 0; slot < 4; ++slot) {
    Chunk<__half, 8> chunk;
    for (int i = 0; i < 8; ++i) chunk.values[i] = narrow<__half>(held[slot][i] * scale);
    if (held_index(slot) < chunks) store_chunk(row_of_block(out, share), held_index(slot), chunk);
  }
  cluster.barrier_wait();  // no block may exit while another still reads its shared memory
#endif
}

void launch_in_clusters(const __half* in, __half* out, int rows, int cols) {
  cudaLaunchAttribute clustered{};
  clustered.id = cudaLaunchAttributeClusterDimension;
  clustered.val.clusterDim.x = 8;
  clustered.val.clusterDim.y = clustered.val.clusterDim.z = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = 8 * rows;
  config.blockDim = threads_to_hold<__half>(cols / 8);
  config.attrs = &clustered;
  config.numAttrs = 1;
  CUDA_CHECK(cudaLaunchKernelEx(&config, softmax_in_cluster, in, out, cols));
}

void compare_long(ladder::Lesson& lesson, const ladder::Shape& shape) {
  RowProblem problem = softmax_problem(shape);
  const __half* in = problem.in.data();
  __half* out = problem.out.data();
  const int rows = problem.rows, cols = problem.cols;

  auto softmax = problem.experiment(lesson, "softmax_long");
  softmax.step("online, 16 bytes an access",
               [&] { softmax_online<__half, 8><<<rows, 256>>>(in, out, cols); });
  softmax.step("row in a cluster", [&] {
    lesson.gpu().require_sm(90, "a cluster");
    launch_in_clusters(in, out, rows, cols);
  });
}

// Each experiment has a width of its own, and about as many values as `shape`.
void run_shapes(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const auto with_width = [&](size_t cols) {
    return ladder::Shape{ladder::ceil_div(shape.count(), cols), cols};
  };
  compare_narrow(lesson, with_width(64));
  lesson.check_shapes(compare_narrow, {{1, 64}, {35, 64}});

  compare_odd(lesson, with_width(4097));
  lesson.check_shapes(compare_odd, {{9, 1}, {9, 11}, {9, 258}});

  compare_long(lesson, with_width(131072));
  lesson.check_shapes(compare_long, {{6, 64}, {6, 1088}});
}
