// An exclusive scan gives the value to beat, and lambdas stand in for the function objects.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>

int solve(const int* in, int* records, int n) {
  thrust::device_vector<int> storage(n);
  int* to_beat = storage.data().get();
  thrust::exclusive_scan(thrust::device, in, in + n, to_beat, INT_MIN,
                         [] __host__ __device__(int a, int b) { return a < b ? b : a; });

  const auto is_record = [=] __device__(int i) { return i == 0 || in[i] > to_beat[i]; };
  const auto first = thrust::make_counting_iterator(0);
  return int(thrust::copy_if(thrust::device, first, first + n, records, is_record) - records);
}
