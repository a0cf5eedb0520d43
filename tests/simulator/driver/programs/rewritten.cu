// What clang refuses until the driver has rewritten it. Each form adds its own bit to `seen`.

#include "../../../agreement/expect.cuh"

__managed__ unsigned seen;

__device__ void mark(int bit) { atomicOr(&seen, 1u << bit); }

struct Counter {
  int value = -1;
};

struct alignas(16) Wide {
  char letter;
  double number;
};

__shared__ Counter at_file_scope;

__global__ void shared_objects() {
  __shared__ Counter row[2], *chosen, single;
  if (threadIdx.x == 0) row[1].value = 0, chosen = row + 1, at_file_scope.value = 1;
  if (threadIdx.x == 0) [=] { single.value = 2; }();
  __syncthreads();
  if (threadIdx.x == 1) mark(chosen->value), mark(at_file_scope.value), mark(single.value);
}

__global__ void lane_three() {
  unsigned lane;
  asm("mov.u32 %0, %laneid;" : "=r"(lane));
  if (threadIdx.x == 3) mark(lane);
}

template <class T>
__global__ void deduced(T bit, int more = 0) {
  mark(bit + more);
}

__global__ void overloaded(int* bit) { mark(*bit); }
__global__ void overloaded(char bit, Wide wide) { mark(bit + wide.letter + int(wide.number)); }
__global__ void tenth() { mark(10); }
static __global__ void by_shape() { mark(gridDim.y + blockDim.z); }

__device__ int bits[] = {0, 6};
__device__ int* last_bit = bits + 1;
__device__ void (*pointer)(int, int) = deduced<int>;

#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)
#define LAUNCH_ALONE(kernel) kernel<<<1, 1>>>()

__global__ void parent(int depth) {
  if (depth > 0) return parent<<<1, 1, 0, cudaStreamTailLaunch>>>(depth - 1);
  deduced<<<1, 1>>>(short(4));
  LAUNCH(deduced, 2L, 3);
  LAUNCH_ALONE(tenth);
  // clang-format off
  overloaded << <1, 1 >> > (last_bit);
  // clang-format on
  overloaded<<<1, 1>>>(1, Wide{2, 4.0});
  by_shape<<<dim3(1, 3), dim3(1, 1, 5)>>>();
  pointer<<<1, 1>>>(4, 5);
}

int main() {
  require_gpu();
  shared_objects<<<1, 2>>>();
  lane_three<<<1, 4>>>();
  LAUNCH(parent, 2);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT(seen == (1 << 11) - 1);
  return exit_status();
}
