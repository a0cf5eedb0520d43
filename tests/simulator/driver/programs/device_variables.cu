// Variables in device memory, in every form.

#include "../../../agreement/expect.cuh"

__device__ int twice(int x) { return 2 * x; }

struct Point {
  int x, y;
  __host__ __device__ int operator()(int scale) const { return scale * (x + y); }
};

__device__ int first = 1, second{2}, third(4);
static __constant__ int weights[] = {8, 16};
__device__ __constant__ Point point;
__device__ int (*operation)(int) = twice;
__device__ __align__(16) volatile char bytes[16];
__device__ __managed__ int total;
namespace tables {
__constant__ const int fixed[2] = {0, 256};
}

__device__ __noinline__ int next_ticket() {
  static int tickets = 511;
  return ++tickets;
}

__global__ void add_all(int one) {
  bytes[one] = 1;
  total = first + second + third + weights[0] + weights[one] + point(one) + operation(32) +
          128 * bytes[one] + tables::fixed[one] + next_ticket();
}

int main() {
  require_gpu();
  const Point value{30, 2};
  EXPECT_OK(cudaMemcpyToSymbol(point, &value, sizeof(value)));
  size_t size = 0;
  EXPECT_OK(cudaGetSymbolSize(&size, weights));
  EXPECT(size == 2 * sizeof(int));
  add_all<<<1, 1>>>(1);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT(total == 1023);
  return exit_status();
}
