// expect: out-of-bounds
// says: in kernel `transform_kernel`
#include <thrust/device_vector.h>
#include <thrust/transform.h>

struct NextValue {
  const int* values;
  __device__ int operator()(int i) const {
    return values[i + 1];  // <- here
  }
};

int main() {
  thrust::device_vector<int> values(8), out(8), too_short(7);
  const thrust::counting_iterator<int> indices(0);
  const NextValue next{thrust::raw_pointer_cast(values.data())};
  thrust::transform(indices, indices + 7, out.begin(), next);
  thrust::transform(indices, indices + 8, out.begin(), next);
  thrust::inclusive_scan(values.begin(), values.end(), too_short.begin());  // <- here
}
