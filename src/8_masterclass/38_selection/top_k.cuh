// The part `top_k`: the k largest values of each row. Read top_k/ in the order entries.cuh,
// sort_rows.cuh, radix_select.cuh, leaders.cuh, short_tail.cuh.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstring>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "../../common/lesson.cuh"
#include "../../common/sweep.cuh"
#include "top_k/reference.hpp"
#include "top_k/rows.hpp"
#include "top_k/short_tail.cuh"
#include "top_k/sort_rows.cuh"

// The ceiling: only reads the values. Each warp writes the sum of their bits as proof.
__global__ void read_once(const unsigned* words, size_t n, unsigned* sums) {
  const size_t first = size_t{blockIdx.x} * 8192;
  unsigned sum = 0;
  if (first + 8192 <= n) {
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const uint4 quad =
          __ldg(reinterpret_cast<const uint4*>(words + first) + 256 * i + threadIdx.x);
      sum += quad.x + quad.y + quad.z + quad.w;
    }
  } else {
#pragma unroll
    for (int i = 0; i < 8192; i += 256) {
      if (first + i + threadIdx.x < n) sum += words[first + i + threadIdx.x];
    }
  }
  sum = cg::reduce(this_warp(), sum, cg::plus<unsigned>());
  if (threadIdx.x % 32 == 0) sums[blockIdx.x * 8 + threadIdx.x / 32] = sum;
}

inline void read_once_baseline(ladder::Experiment& experiment,
                               const ladder::DeviceBuffer<float>& in) {
  const unsigned blocks = ladder::ceil_div(in.size(), 8192);
  ladder::DeviceBuffer<unsigned> sums(8 * blocks);
  const auto verify = [&] {
    const std::vector<unsigned> got = sums.download();
    unsigned missing = std::accumulate(got.begin(), got.end(), 0u), bits = 0;
    for (const float value : in.download())
      std::memcpy(&bits, &value, sizeof bits), missing -= bits;
    return ladder::Verdict{missing == 0, "the sum of the bits is wrong"};
  };
  const auto* words = reinterpret_cast<const unsigned*>(in.data());
  experiment.baseline("reading the values once",
                      [&] { read_once<<<blocks, 256>>>(words, in.size(), sums.data()); },
                      {[&] { CUDA_CHECK(cudaMemset(sums.data(), 0xff, sums.bytes())); }, verify});
}

inline ladder::Verdict lists_the_best(const std::vector<Entry>& best, const std::vector<int>& right,
                                      const std::vector<float>& values, const TopK& job) {
  for (size_t i = 0; i < best.size(); ++i) {
    const float got = value_of(best[i]), wanted = values[i / job.k * job.length + right[i]];
    const bool same_value = got == wanted || (std::isnan(got) && std::isnan(wanted));
    if (same_value && index_in(best[i]) == right[i]) continue;
    return {false, ladder::format("place %zu of row %zu has %g at index %d, expected %g at %d",
                                  i % job.k, i / job.k, got, index_in(best[i]), wanted, right[i])};
  }
  return {};
}

// The shape is rows x length x k.
inline void compare_top_k(ladder::Lesson& lesson, const std::string& name,
                          const ladder::Shape& shape, std::optional<RowKind> kind) {
  const int rows = shape.side(0), length = shape.side(1), k = shape.side(2);
  const std::vector<float> values = make_rows(rows, length, kind);
  std::vector<int> right;
  for (size_t start = 0; start < values.size(); start += length) {
    const std::vector<int> indices = best_indices(&values[start], length, k);
    right.insert(right.end(), indices.begin(), indices.end());
  }
  const ladder::DeviceBuffer<float> in(values);
  ladder::DeviceBuffer<Entry> best(right.size());
  const TopK job{in.data(), rows, length, k, best.data()};

  ladder::DeviceBuffer<unsigned> leaders(size_t(rows) * most_groups(length));
  const auto poison = [&] {
    CUDA_CHECK(cudaMemset(best.data(), 0xff, best.bytes()));
    CUDA_CHECK(cudaMemset(leaders.data(), 0, leaders.bytes()));
  };
  auto climb = lesson.experiment(
      name, ladder::format("%dx%d f32, k = %d", rows, length, k), ladder::Work::bytes(in.bytes()),
      {poison, [&] { return lists_the_best(best.download(), right, values, job); }});
  climb.before_each_run = ladder::let_host_get_ahead;
  read_once_baseline(climb, in);

  RowSorter sorter(rows, length);
  climb.step("sort every row", [&] { sorter.top_k(job); });
  climb.step("radix select", [&] { top_k_by_radix_select(job); });
  const auto step_with_leaders = [&](const char* step, const ladder::Action& work) {
    climb.step(step, [&] {
      ladder::require(k <= most_groups_chosen, "it has room for the numbers of 1024 groups");
      work();
    });
  };
  step_with_leaders("leaders of groups", [&] { top_k_by_leaders(job, leaders.data()); });
  step_with_leaders("filter and rank", [&] { top_k_by_rank(job, leaders.data()); });
  step_with_leaders("one kernel", [&] {
    ladder::require(most_groups(length) <= most_shared_leaders, "it has room for rows of 2^18");
    top_k_in_one_kernel(job);
  });
  climb.step("chosen", [&] { top_k(lesson.gpu(), job, leaders.data()); });
}

inline void run_top_k(ladder::Lesson& lesson, const ladder::Shape& shape, size_t k) {
  compare_top_k(lesson, "top_k", {shape.sides[0], shape.sides[1], k}, RowKind::random);
  if (lesson.full() && !lesson.options().size()) {
    compare_top_k(lesson, "top_k_rising", {shape.sides[0], shape.sides[1], k}, RowKind::rising);
    compare_top_k(lesson, "top_k_small", {1, 50257, 50}, RowKind::random);
    compare_top_k(lesson, "top_k_odd", {500, 50257, 50}, RowKind::random);
  }
  const auto every_kind = [](ladder::Lesson& lesson, const ladder::Shape& shape) {
    compare_top_k(lesson, "top_k", shape, std::nullopt);
  };
  lesson.check_shapes(every_kind, {{8, 1, 1},
                                   {8, 33, 33},
                                   {8, 257, 40},
                                   {8, 2309, 1},
                                   {8, 2309, 64},
                                   {8, 1100, 1100},
                                   {2, 9001, 270},
                                   {8, 17'001, 9}});
}
