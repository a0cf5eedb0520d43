// CUB's device-wide algorithms, against the standard library, on enough items for several blocks.

#include <algorithm>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <numeric>
#include <random>
#include <vector>

#include "expect.cuh"

constexpr int count = 30011;
constexpr int limit = 1024;  // the items are in [-limit, limit)
constexpr int bins = 16;

struct IsOdd {
  __host__ __device__ bool operator()(int x) const { return x % 2 != 0; }
};

// CUB is called twice: to ask how much scratch memory it needs, and to do the work.
template <class Algorithm>
void run(Algorithm algorithm) {
  size_t bytes = 0;
  void* scratch = nullptr;
  EXPECT_OK(algorithm(scratch, bytes));
  EXPECT_OK(cudaMalloc(&scratch, bytes));
  EXPECT_OK(algorithm(scratch, bytes));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_OK(cudaFree(scratch));
}

int main() {
  require_gpu();
  int *in, *out;
  EXPECT_OK(cudaMallocManaged(&in, count * sizeof(int)));
  EXPECT_OK(cudaMallocManaged(&out, (count + 1) * sizeof(int)));
  std::mt19937 random(1);
  std::generate_n(in, count, [&] { return static_cast<int>(random() % (2 * limit)) - limit; });
  std::vector<int> wanted(count);
  const auto gave_wanted = [&] { return std::equal(wanted.begin(), wanted.end(), out); };

  run([&](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, in, out, count);
  });
  EXPECT(*out == std::accumulate(in, in + count, 0));

  run([&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, count);
  });
  std::partial_sum(in, in + count, wanted.begin());
  EXPECT(gave_wanted());

  run([&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, count);
  });
  std::partial_sort_copy(in, in + count, wanted.begin(), wanted.end());
  EXPECT(gave_wanted());

  run([&](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, in, out, out + count, count, IsOdd());
  });
  wanted.erase(std::copy_if(in, in + count, wanted.begin(), IsOdd()), wanted.end());
  EXPECT(out[count] == static_cast<int>(wanted.size()) && gave_wanted());

  run([&](void* scratch, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, in, out, bins + 1, -limit, limit,
                                               count);
  });
  wanted.assign(bins, 0);
  for (int i = 0; i < count; ++i) ++wanted[(in[i] + limit) * bins / (2 * limit)];
  EXPECT(gave_wanted());

  EXPECT_OK(cudaFree(in));
  EXPECT_OK(cudaFree(out));
  return exit_status();
}
