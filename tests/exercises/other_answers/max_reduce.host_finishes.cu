// The host takes the largest of the threads' maxima, from a managed buffer that is kept for later
// calls, and is larger than it need be.
#include <algorithm>
#include <cmath>

__global__ void thread_maxima(const float* in, float* maxima, size_t n) {
  float mine = -INFINITY;
  for (size_t i = threadIdx.x; i < n; i += blockDim.x) mine = fmaxf(mine, in[i]);
  maxima[threadIdx.x] = mine;
}

void solve(const float* in, float* out, size_t n) {
  constexpr int one_warp = 32;
  static float* maxima = nullptr;
  static size_t room = 0;
  if (room != n + one_warp) {
    room = n + one_warp;
    cudaFree(maxima);
    cudaMallocManaged(&maxima, room * sizeof(float));
  }
  thread_maxima<<<1, one_warp>>>(in, maxima, n);
  cudaDeviceSynchronize();
  const float largest = *std::max_element(maxima, maxima + one_warp);
  cudaMemcpy(out, &largest, sizeof largest, cudaMemcpyHostToDevice);
}
