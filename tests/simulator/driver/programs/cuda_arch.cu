// __CUDA_ARCH__ is defined in device code and nowhere else.

#ifndef __CUDA_ARCH__
#include <string>
#endif
#include <vector>

#include "../../../agreement/expect.cuh"

#ifdef __CUDA_ARCH__
#define ARCH __CUDA_ARCH__
#else
#define ARCH 0
#endif

#if __CUDA_ARCH__ < 600
__device__ double only_for_old_gpus() { return 0; }
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
__device__ int only_for_new_gpus() { return ARCH; }
#endif

namespace probes {
template <class T>
struct Probe {
  __host__ __device__ T arch() const { return ARCH; }
};
}  // namespace probes

__managed__ int on_device[4];

template <class Function>
__global__ void record(Function function) {
  on_device[0] = ARCH;
  on_device[1] = probes::Probe<int>().arch();
  on_device[2] = function();
#if __CUDA_ARCH__ >= 700
  on_device[3] = only_for_new_gpus();
#endif
}

int main() {
  require_gpu();
  record<<<1, 1>>>([] __device__() { return ARCH; });
  EXPECT_OK(cudaDeviceSynchronize());
  for (const int arch : std::vector<int>(on_device, on_device + 4)) EXPECT(arch >= 750);
  EXPECT(ARCH == 0);
  EXPECT(probes::Probe<int>().arch() == 0);
  return exit_status();
}
