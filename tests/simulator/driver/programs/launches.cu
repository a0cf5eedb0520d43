// Every way of writing a launch adds its own bit to `seen`.

#include "../../../agreement/expect.cuh"

__managed__ int seen;

#define MAKE_KERNEL(name, bit) \
  extern "C" __global__ void name##_kernel() { seen |= 1 << bit; }
#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)
MAKE_KERNEL(pasted, 0)

__global__ void mark(int bit = 1, const int* unused = NULL);
void __global__ mark(int bit, const int*) { seen |= 1 << bit; }

namespace outer::inner {
template <class T>
struct Box {};
template <class T, int bit>
static __global__ void __launch_bounds__(32, 1) typed() {
  seen |= 1 << bit;
}
}  // namespace outer::inner

__global__ void overloaded(float) { seen |= 1 << 3; }
__global__ void overloaded(int*) { seen |= 1 << 4; }

template <class Function, class... Arguments>
__global__ void apply(Function function, Arguments... arguments) {
  function(arguments...);
}

template <class T>
__global__ void special(T) {}
template <>
__global__ void special(char) {
  seen |= 1 << 10;
}

__global__ void named() {
  if (__func__[0] == 'n') seen |= 1 << 11;
}

// Each thread has its own copy of a parameter.
__global__ void count_down(int steps) {
#pragma unroll 2
  for (int i = 0; i < 4; ++i) --steps;
  if (threadIdx.x == 31 && steps == 0) seen |= 1 << 12;
}

int main() {
  require_gpu();
  using outer::inner::Box;
  void (*table[])(int, const int*) = {mark};
  auto* pointer = table[0];

  // clang-format off
  LAUNCH(pasted_kernel);
  switch (0) { case 0:mark<<<1,1>>>(); }
  outer::inner::typed<Box<Box<int>>, 2><<<1, 1'0 / 10>>>();
  overloaded << <1, 1 >> > (1.0f);
  if (pointer) overloaded<<<dim3{1}, 256 >> 8>>>(nullptr); else ::mark<<<1, 1>>>(20);
  (*pointer)<<<1, 1>>>(5, 0);
  table[0]<<<1, 1, 0, 0>>>(6, NULL);
  mark /* <<< */ <<<1,  // >>>
                    1>>>
      (7);
  // clang-format on
  const int eight = 8;
  apply<<<1, 1>>>([=] __device__() { seen |= 1 << eight; });
  apply<<<1, 1>>>([] __device__(int a, long b) { seen |= 1 << (a + b); }, 4, 5L);
  special<<<1, 1>>>('c');
  named<<<1, 1>>>();
  count_down<<<1, 32>>>(4);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT(seen == (1 << 13) - 1);

  outer::inner::typed<int, 20><<<1, 64>>>();
  EXPECT(cudaGetLastError() != cudaSuccess);
  return exit_status();
}
