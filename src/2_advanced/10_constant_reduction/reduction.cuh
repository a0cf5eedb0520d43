// Part 1: a reduction. Each block adds up its share, and further launches add up the blocks' sums.
#pragma once

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cub/device/device_reduce.cuh>
#include <numeric>
#include <utility>
#include <vector>

#include "../../common/cub_workspace.cuh"
#include "../../common/lesson.cuh"

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;
constexpr int block_threads = 256;

__device__ inline float value_or_zero(const float* in, size_t i, size_t n) {
  return i < n ? in[i] : 0.0f;
}

__device__ inline float value_of_thread(const float* in, size_t n) {
  return value_or_zero(in, size_t{blockIdx.x} * block_threads + threadIdx.x, n);
}

// Step 1: a tree of neighbouring pairs. The working threads are spread out, so every warp keeps
// running with fewer and fewer of its lanes.
__global__ void sum_interleaved(const float* in, size_t n, float* sums) {
  __shared__ float partial[block_threads];
  const unsigned t = threadIdx.x;
  partial[t] = value_of_thread(in, n);
  for (unsigned distance = 1; distance < block_threads; distance *= 2) {
    __syncthreads();
    if (t % (2 * distance) == 0) partial[t] += partial[t + distance];
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

// Step 2: fold the upper half onto the lower. The working threads stay together, so whole warps
// rest, and neighbouring lanes use neighbouring banks.
__global__ void sum_sequential(const float* in, size_t n, float* sums) {
  __shared__ float partial[block_threads];
  const unsigned t = threadIdx.x;
  partial[t] = value_of_thread(in, n);
  for (unsigned distance = block_threads / 2; distance > 0; distance /= 2) {
    __syncthreads();
    if (t < distance) partial[t] += partial[t + distance];
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

// The same fold in registers. A shuffle gives each lane the `value` of the lane `distance` above
// it. Its mask names the lanes that take part. Lane 0 ends up with the sum.
__device__ inline float warp_sum(float value) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value += __shfl_down_sync(all_lanes, value, distance);
  return value;
}

// Each warp folds its own values, and the first warp folds the warps' sums: one barrier, not eight.
__device__ inline void store_block_sum(float value, float* sums) {
  __shared__ float warp_sums[warp_size];
  const unsigned lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
  value = warp_sum(value);
  if (lane == 0) warp_sums[warp] = value;
  __syncthreads();
  if (warp != 0) return;
  value = warp_sum(lane < blockDim.x / warp_size ? warp_sums[lane] : 0.0f);
  if (lane == 0) sums[blockIdx.x] = value;
}

// Step 3: shuffles in place of shared memory.
__global__ void sum_shuffled(const float* in, size_t n, float* sums) {
  store_block_sum(value_of_thread(in, n), sums);
}

constexpr int wide_threads = 512;
constexpr int values_per_thread = 32;
constexpr int wide_share = wide_threads * values_per_thread;

__device__ inline float thread_sum(const float* in, size_t n) {
  const size_t first = size_t{blockIdx.x} * wide_share + threadIdx.x;
  float sum = 0;
#pragma unroll 8
  for (int k = 0; k < values_per_thread; ++k) sum += value_or_zero(in, first + k * wide_threads, n);
  return sum;
}

// Step 4: the cheapest tree is the one that is seldom climbed. Each thread first adds up 32 values
// by itself.
__global__ void sum_coarsened(const float* in, size_t n, float* sums) {
  store_block_sum(thread_sum(in, n), sums);
}

// Step 5: 16-byte loads with no bounds checks between them, so that many are in flight together.
// Only the last block can be short, and it takes step 4's way.
__global__ void sum_vectorised(const float* in, size_t n, float* sums) {
  const size_t start = size_t{blockIdx.x} * wide_share;
  float sum = 0;
  if (start + wide_share <= n) {
    const float4* quads = reinterpret_cast<const float4*>(in + start) + threadIdx.x;
#pragma unroll
    for (int k = 0; k < values_per_thread / 4; ++k) {
      const float4 quad = quads[k * wide_threads];
      sum += (quad.x + quad.y) + (quad.z + quad.w);
    }
  } else {
    sum = thread_sum(in, n);
  }
  store_block_sum(sum, sums);
}

// ---- The launches, and the experiment -----------------------------------------------------------

struct SumKernel {
  void (*function)(const float* in, size_t n, float* sums);
  int threads;
  int share;  // the values that one block adds up
};

// No barrier spans a grid, but the end of a launch is one. Launches pass the blocks' sums back and
// forth between two buffers until one value is left.
struct Reduction {
  explicit Reduction(const std::vector<float>& values)
      : in(values),
        ping(ladder::ceil_div(values.size(), block_threads)),
        pong(ladder::ceil_div(ping.size(), block_threads)) {}

  void run(SumKernel sum) {
    const auto kernel = sum.function;
    const float* from = in.data();
    float *to = ping.data(), *spare = pong.data();
    size_t n = in.size();
    while (n > static_cast<size_t>(sum.share)) {
      const unsigned blocks = ladder::ceil_div(n, sum.share);
      kernel<<<blocks, sum.threads>>>(from, n, to);
      from = to;
      n = blocks;
      std::swap(to, spare);
    }
    kernel<<<1, sum.threads>>>(from, n, total.data());
  }

  void poison() {
    for (auto* buffer : {&ping, &pong, &total}) {
      CUDA_CHECK(cudaMemset(buffer->data(), 0xff, buffer->bytes()));
    }
  }

  ladder::Check check_against(const std::vector<double>& expected) {
    return {[this] { poison(); },
            ladder::expect(total, expected, ladder::tree_sum_tolerance(in.size())).verify};
  }

  ladder::DeviceBuffer<float> in, ping, pong, total{1};
};

inline double sum_in_double(const std::vector<float>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

inline void cub_baseline(ladder::Experiment& reduce, Reduction& reduction) {
  ladder::CubWorkspace workspace;  // asks for its size and allocates it, as lesson 06 did by hand
  reduce.baseline("cub::DeviceReduce", [&] {
    ladder::require(reduction.in.size() <= INT_MAX, "32-bit offsets end at 2^31 values");
    CUDA_CHECK(workspace.run([&](void* memory, size_t& bytes) {
      return cub::DeviceReduce::Sum(memory, bytes, reduction.in.data(), reduction.total.data(),
                                    static_cast<int>(reduction.in.size()));
    }));
  });
}

inline void compare_reductions(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const std::vector<float> values = ladder::random_reals(shape.count(), /*seed=*/4);
  const std::vector<double> expected{sum_in_double(values)};
  Reduction reduction(values);

  auto reduce =
      lesson.experiment("reduce", shape.text() + " f32", ladder::Work::bytes(reduction.in.bytes()),
                        reduction.check_against(expected));
  cub_baseline(reduce, reduction);
  reduce.step("interleaved",
              [&] { reduction.run({sum_interleaved, block_threads, block_threads}); });
  reduce.step("sequential", [&] { reduction.run({sum_sequential, block_threads, block_threads}); });
  reduce.step("shuffles", [&] { reduction.run({sum_shuffled, block_threads, block_threads}); });
  reduce.step("32 values a thread",
              [&] { reduction.run({sum_coarsened, wide_threads, wide_share}); });
  reduce.step("vector loads", [&] { reduction.run({sum_vectorised, wide_threads, wide_share}); });
}

// ---- Rounding: the order of a float sum changes its result --------------------------------------

// One running total, in whatever order the threads arrive.
__global__ void sum_atomically(const float* in, size_t n, float* total) {
  atomicAdd(total, value_of_thread(in, n));
}

inline float atomic_sum(const std::vector<float>& values) {
  ladder::DeviceBuffer<float> in(values), total(std::vector<float>{0});
  const unsigned blocks = ladder::ceil_div(in.size(), block_threads);
  sum_atomically<<<blocks, block_threads>>>(in.data(), in.size(), total.data());
  return total.download()[0];
}

inline float tree_sum(const std::vector<float>& values) {
  Reduction reduction(values);
  reduction.poison();
  reduction.run({sum_vectorised, wide_threads, wide_share});
  return reduction.total.download()[0];
}

inline void show_rounding(ladder::Lesson& lesson, size_t n) {
  // With one sign the total keeps growing, and each addition drops more of the value's low bits.
  const std::vector<float> values = ladder::random_reals(n, /*seed=*/5, 0, 1);
  const double reference = sum_in_double(values);
  const auto show = [&](const char* method, double sum) {
    lesson.print(ladder::format("  %-34s %16.4f   relative error %.1e", method, sum,
                                std::abs(sum - reference) / reference));
  };
  const float tree = tree_sum(values);
  lesson.print(ladder::format("  %-34s %16.4f", "a loop in double", reference));
  show("a loop in float", std::accumulate(values.begin(), values.end(), 0.0f));
  show("atomicAdd", atomic_sum(values));
  show("atomicAdd again", atomic_sum(values));
  show("the tree", tree);
  lesson.check("the tree's error is within log2(n) roundings",
               ladder::matches(tree, reference, {0, FLT_EPSILON * std::log2(2.0 * n)}));
  lesson.check("the tree gives the same bits twice", tree_sum(values) == tree);

  // Small whole numbers are never rounded, so here one lost value would show in any order.
  const std::vector<float> whole = ladder::random_integers<float>(n, /*seed=*/6, -9, 9);
  const double exact = sum_in_double(whole);
  lesson.check("both are exact on small whole numbers",
               atomic_sum(whole) == exact && tree_sum(whole) == exact);
}

inline void run_reduction(ladder::Lesson& lesson, const ladder::Shape& shape) {
  compare_reductions(lesson, shape);
  lesson.check_shapes(compare_reductions, {{1}, {3}, {257}, {1023}, {wide_share + 3}});

  const size_t n = std::min(shape.count(), size_t{3} << 24);  // well past the 2^24 where sums stall
  lesson.section(ladder::format("The sum of %zu values between 0 and 1", n),
                 [&] { show_rounding(lesson, n); });
}
