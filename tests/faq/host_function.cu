// The cures for "calling a __host__ function". host_function.sh undoes each in turn.
#include <algorithm>

__host__ __device__ float square(float x) { return x * x; }

__global__ void clamp_squares(float* data) {
  const float squared = square(data[threadIdx.x]);
  data[threadIdx.x] = min(squared, 1.0f);  // CUDA's own min, not the standard library's
}
