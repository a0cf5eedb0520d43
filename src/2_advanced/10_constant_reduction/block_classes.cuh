// Part 3: CUB's block classes. They are part 1's tree, and its relatives, to call inside a kernel.
#pragma once

#include <cstddef>
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <vector>

#include "../../common/lesson.cuh"
#include "reduction.cuh"

// Part 1's step 4 with CUB's tree. The class is told the block's size, and says what shared memory
// it needs. Every thread must make the call, and only thread 0 gets the sum.
__global__ void sum_with_cub(const float* in, size_t n, float* sums) {
  using BlockReduce = cub::BlockReduce<float, wide_threads>;
  __shared__ BlockReduce::TempStorage storage;
  const float sum = BlockReduce(storage).Sum(thread_sum(in, n));
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

// The running totals within each tile of 128 x 4 values. A scan wants each thread to hold four
// neighbours, and memory wants neighbouring lanes to fetch neighbours. The load and the store
// reconcile the two in shared memory.
__global__ void running_totals(const int* in, int n, int* out) {
  using Load = cub::BlockLoad<int, 128, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<int, 128>;
  using Store = cub::BlockStore<int, 128, 4, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    Scan::TempStorage scan;
    Store::TempStorage store;
  } storage;

  const int start = blockIdx.x * 512, valid = min(512, n - start);
  int values[4];
  Load(storage.load).Load(in + start, values, valid, /*beyond the end*/ 0);
  __syncthreads();  // the three share their memory, so each must be done before the next begins
  Scan(storage.scan).InclusiveSum(values, values);
  __syncthreads();
  Store(storage.store).Store(out + start, values, valid);
}

inline void compare_block_sums(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const std::vector<float> values = ladder::random_reals(shape.count(), /*seed=*/7);
  const std::vector<double> expected{sum_in_double(values)};
  Reduction reduction(values);

  auto reduce = lesson.experiment("block_reduce", shape.text() + " f32",
                                  ladder::Work::bytes(reduction.in.bytes()),
                                  reduction.check_against(expected));
  reduce.step("our tree", [&] { reduction.run({sum_coarsened, wide_threads, wide_share}); });
  reduce.step("cub::BlockReduce", [&] { reduction.run({sum_with_cub, wide_threads, wide_share}); });
}

inline void check_running_totals(ladder::Lesson& lesson, int n) {
  const std::vector<int> values = ladder::random_integers(n, /*seed=*/8, -99, 99);
  std::vector<int> expected = values;
  for (int i = 0; i < n; ++i) expected[i] += i % 512 == 0 ? 0 : expected[i - 1];

  ladder::DeviceBuffer<int> in(values), out(n);
  const ladder::Check check = ladder::expect(out, expected);
  check.poison();
  running_totals<<<ladder::ceil_div(n, 512), 128>>>(in.data(), n, out.data());
  lesson.check(ladder::format("each tile's running totals, for n = %d", n), check.verify());
}

inline void run_block_classes(ladder::Lesson& lesson, const ladder::Shape& shape) {
  compare_block_sums(lesson, shape);
  lesson.check_shapes(compare_block_sums, {{1}, {wide_share + 3}});
  lesson.section("BlockLoad, BlockScan and BlockStore", [&] {
    for (const int n : {1, 512, 1301}) check_running_totals(lesson, n);
  });
}
