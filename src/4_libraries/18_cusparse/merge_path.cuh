// Part 2: merge-path SpMV. One thread could do a whole product in rows + entries steps, each of
// which adds an entry to the sum or, if the row has no more, stores the sum. That sequence is the
// path. Every thread here takes an equal stretch of it, wherever the rows begin and end.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "csr.cuh"
#include "rows.cuh"

// An odd stretch puts the lanes of a warp in different banks of shared memory.
constexpr int path_threads = 128, thread_steps = 11, block_steps = path_threads * thread_steps;

// How many rows the path has ended before this step. It ends row r at step row_ends[r] + r, which
// grows with r, so a binary search finds out. Every other step has added an entry.
__device__ inline int rows_before(unsigned step, const int* row_ends, int rows) {
  unsigned low = 0, high = rows;
  while (low < high) {
    const unsigned middle = (low + high) / 2;
    if (row_ends[middle] + middle < step) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// The preprocessing: the row in which each block starts. It holds for any values and any x.
__global__ void find_first_rows(const int* row_starts, int rows, int blocks, int* first_rows) {
  const int block = thread_index();
  if (block > blocks) return;  // one more than the blocks, to tell where the last one stops
  first_rows[block] = rows_before(unsigned{block_steps} * block, row_starts + 1, rows);
}

// Each thread starts in `first_row`, and stops in `last_row` with a `sum` that it could not store.
// Returns what the block's earlier threads have left for this one's first row: a segmented scan.
template <class Real>
__device__ Real carried_in(int first_row, int last_row, Real sum) {
  __shared__ Real warp_sums[path_threads / warp_size];
  __shared__ int warp_rows[path_threads / warp_size];
  const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const Real earlier_sum = __shfl_up_sync(0xffffffff, sum, distance);
    const int earlier_row = __shfl_up_sync(0xffffffff, last_row, distance);
    if (lane >= distance && earlier_row == last_row) sum += earlier_sum;
  }
  if (lane == warp_size - 1) warp_sums[warp] = sum, warp_rows[warp] = last_row;
  __syncthreads();

  Real carry = __shfl_up_sync(0xffffffff, sum, 1);
  if (lane == 0) carry = 0;
  for (int w = warp - 1; w >= 0 && warp_rows[w] == first_row; --w) carry += warp_sums[w];
  return carry;
}

template <class Real>
__global__ void __launch_bounds__(path_threads)
    spmv_merge_path(Csr<Real> a, const int* first_rows, const Real* x, Real* y, Real* carries) {
  // The block's stretch ends `rows` rows. Each of its other steps adds an entry.
  const int block_row = first_rows[blockIdx.x], rows = first_rows[blockIdx.x + 1] - block_row;
  const unsigned block_entry = blockIdx.x * block_steps - block_row;
  const int entries = block_steps - rows;

  // 1. Fetch the stretch, with neighbouring threads on neighbouring entries. So that no branch
  // holds up the loads, a thread that is beyond the last entry loads that one again.
  __shared__ Real items[block_steps + 1];
  Real* const products = items;
  int* const row_ends = reinterpret_cast<int*>(items + entries);
  const unsigned last_entry = min(block_entry + entries, static_cast<unsigned>(a.entries - 1));
  Real values[thread_steps];
  int columns[thread_steps];
#pragma unroll
  for (int i = 0; i < thread_steps; ++i) {
    const unsigned entry = min(block_entry + i * path_threads + threadIdx.x, last_entry);
    columns[i] = __ldcs(&a.columns[entry]);  // read once, so the caches had better keep x
    values[i] = __ldcs(&a.values[entry]);
  }
  for (int row = threadIdx.x; row <= rows; row += path_threads) {
    row_ends[row] = row < rows ? a.row_starts[block_row + row + 1] - block_entry : entries;
  }
#pragma unroll
  for (int i = 0; i < thread_steps; ++i) values[i] *= x[columns[i]];
#pragma unroll
  for (int i = 0; i < thread_steps; ++i) {
    const int entry = i * path_threads + threadIdx.x;
    if (entry < entries) products[entry] = values[i];
  }
  __syncthreads();

  // 2. Find this thread's own stretch, and walk it. Rows and entries count from the block's first.
  const int first_row = rows_before(threadIdx.x * thread_steps, row_ends, rows);
  int row = first_row, entry = threadIdx.x * thread_steps - first_row, row_end = row_ends[row];
  Real sum = 0, first_sum = 0;
#pragma unroll
  for (int step = 0; step < thread_steps; ++step) {
    if (entry < row_end) {
      sum += products[entry++];
    } else {
      if (row == first_row) first_sum = sum;  // earlier threads may hold more of this row
      if (row != first_row) y[block_row + row] = sum;
      sum = 0;
      row_end = row_ends[++row];
    }
  }

  // 3. Join up the rows that cross from thread to thread. The block's last is for add_carries.
  const Real carry = carried_in(first_row, row, sum);
  if (row != first_row) y[block_row + first_row] = carry + first_sum;
  if (threadIdx.x == path_threads - 1) carries[blockIdx.x] = row != first_row ? sum : carry + sum;
}

// The second pass. A block that ended its first row stored only its own part of that row's sum. A
// team of lanes adds the carries of the blocks before it, from the one in which the row began.
constexpr int team_lanes = 4;

template <class Real>
__global__ void add_carries(const int* row_starts, const int* first_rows, int blocks,
                            const Real* carries, Real* y) {
  const int block = min(static_cast<int>(thread_index() / team_lanes), blocks);
  const unsigned row = first_rows[block], lane = threadIdx.x % team_lanes;
  const bool ended = block < blocks && first_rows[block + 1] > first_rows[block];
  Real sum = ended && lane == 0 ? y[row] : 0;
  if (ended) {
    for (int i = (row_starts[row] + row) / block_steps + lane; i < block; i += team_lanes) {
      sum += carries[i];
    }
  }
  for (int distance = team_lanes / 2; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  }
  if (ended && lane == 0) y[row] = sum;
}

template <class Real>
void merge_path_step(ladder::Experiment& spmv, Csr<Real> a, const Real* x, Real* y) {
  const int blocks = ceil_div(a.rows + a.entries, block_steps);
  DeviceBuffer<int> first_rows(blocks + 1);
  DeviceBuffer<Real> carries(blocks);
  find_first_rows<<<ceil_div(blocks + 1, block_threads), block_threads>>>(
      a.row_starts, a.rows, blocks, first_rows.data());  // off the clock, as cuSPARSE's is

  spmv.step("merge path", [&] {
    spmv_merge_path<<<blocks, path_threads>>>(a, first_rows.data(), x, y, carries.data());
    add_carries<<<ceil_div(blocks, block_threads / team_lanes), block_threads>>>(
        a.row_starts, first_rows.data(), blocks, carries.data(), y);
  });
}

template <class Real>
void compare_merge_path(ladder::Lesson& lesson, const std::string& name,
                        const SparseMatrix& matrix) {
  const ladder::Cusparse cusparse;
  DeviceMatrix<Real> a(matrix);
  const auto values = ladder::random_reals<Real>(matrix.cols, /*seed=*/1);
  DeviceBuffer<Real> x(values), y(matrix.rows);

  // cuSPARSE has two algorithms for CSR. The baseline is whichever is faster on this matrix.
  LibrarySpmv<Real> first(cusparse, a.describe_csr(), x, y, CUSPARSE_SPMV_CSR_ALG1);
  LibrarySpmv<Real> second(cusparse, a.describe_csr(), x, y, CUSPARSE_SPMV_CSR_ALG2);
  first.preprocess();
  second.preprocess();
  const auto time = [](LibrarySpmv<Real>& library) {
    return ladder::measure([&] { library.multiply(); }).median_ms;
  };
  LibrarySpmv<Real>& faster = lesson.timed() && time(second) < time(first) ? second : first;

  auto spmv = lesson.experiment(name, a.size_text(),
                                ladder::Work::bytes(a.csr_bytes() + x.bytes() + y.bytes()),
                                expect_product(y, matrix, values, 1));
  spmv.baseline("cusparseSpMV, preprocessed", [&] { faster.multiply(); });
  row_steps(spmv, a.for_kernels(), x.data(), y.data());
  merge_path_step(spmv, a.for_kernels(), x.data(), y.data());
}
