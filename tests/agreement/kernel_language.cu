// What a kernel may use beyond plain C: its built-in variables as values, the few parts of the
// standard library that nvcc allows, objects on the heap, and address spaces.

#include <cmath>
#include <cstring>
#include <initializer_list>
#include <utility>

#include "expect_on_device.cuh"

__device__ unsigned volume(dim3 size) { return size.x * size.y * size.z; }

__global__ void number_threads(unsigned* numbers) {
  const auto thread = threadIdx;
  const uint3 block = blockIdx;
  const dim3 size = blockDim;
  const unsigned number =
      block.y * volume(blockDim) + (thread.z * size.y + thread.y) * size.x + thread.x;
  numbers[number] = number + volume(dim3(gridDim));
}

struct Token {
  int value;
  __device__ explicit Token(int initial) : value(initial) {}
  __device__ Token(Token&& other) noexcept : value(other.value) { other.value = 0; }
};

template <class T>
__device__ Token pass_on(T&& token) {
  return Token(std::forward<T>(token));
}

__global__ void standard_library() {
  Token first(7);
  const Token second = pass_on(std::move(first));
  // NOLINTNEXTLINE(bugprone-use-after-move): it shows that the move took place
  DEVICE_EXPECT(first.value == 0 && second.value == 7);

  int sum = 0;
  for (int term : {1, 2, at_run_time(4)}) sum += term;
  DEVICE_EXPECT(sum == 7);

  DEVICE_EXPECT(std::sqrt(at_run_time(9.0f)) == 3 && std::abs(at_run_time(-2.5)) == 2.5);
  DEVICE_EXPECT(min(at_run_time(-1), 1u) == 1 && max(at_run_time(NAN), 2.0f) == 2);

  char text[4];
  memset(text, 'a', sizeof(text));
  memcpy(text + 1, "bc", at_run_time(2));
  DEVICE_EXPECT(text[0] == 'a' && text[2] == 'c' && text[3] == 'a');
}

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area() const = 0;
};

struct Square : Shape {
  int side;
  __device__ explicit Square(int length) : side(length) {}
  __device__ int area() const override { return side * side; }
};

__global__ void heap_objects() {
  const Shape* shape = at_run_time<Shape*>(new Square(3));
  DEVICE_EXPECT(shape->area() == 9);
  delete shape;
  int* zeros = new int[at_run_time(5)]();
  DEVICE_EXPECT(zeros[4] == 0);
  delete[] zeros;
}

__device__ int in_global;
__constant__ int in_constant;

__global__ void address_spaces() {
  __shared__ int in_shared[2];
  int in_local = 0;
  DEVICE_EXPECT(__isGlobal(&in_global) && !__isShared(&in_global) && __isConstant(&in_constant));
  DEVICE_EXPECT(__isShared(in_shared) && !__isGlobal(in_shared) && __isLocal(&in_local));
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(in_shared));
  DEVICE_EXPECT(__cvta_shared_to_generic(at_run_time(address + 4)) == in_shared + 1);
}

int main() {
  require_gpu();
  constexpr unsigned blocks = 5, count = blocks * 2 * 3 * 4;
  unsigned* numbers;
  EXPECT_OK(cudaMallocManaged(&numbers, count * sizeof(unsigned)));
  number_threads<<<dim3(1, blocks), dim3(2, 3, 4)>>>(numbers);
  EXPECT_OK(cudaDeviceSynchronize());
  for (unsigned i = 0; i < count; ++i) EXPECT(numbers[i] == i + blocks);
  EXPECT_OK(cudaFree(numbers));

  expect_on_device(standard_library);
  expect_on_device(heap_objects);
  expect_on_device(address_spaces);
  return exit_status();
}
