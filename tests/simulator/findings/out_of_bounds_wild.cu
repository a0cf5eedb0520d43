// expect: out-of-bounds
// says: null pointer
// says: far from any allocation
// says: overflowed an int
// says: __device__ variable `table`
// prints: cudaErrorIllegalAddress
// prints: cudaErrorIllegalAddress
// prints: cudaErrorIllegalAddress
// prints: cudaErrorIllegalAddress
// prints: cudaErrorIllegalAddress
// prints: 7
#include "../cases.cuh"

__device__ int table[4];

__global__ void through_null(int* values) {
  values[threadIdx.x] = 1;  // <- here
}

__global__ void far_away(int* values, size_t index) {
  values[index] = 1;  // <- here
}

__global__ void never_set(int* values) {
  *values = 1;  // <- here
}

__global__ void overflows(int* values, int row, int columns) {
  values[row * columns] = 1;  // <- here
}

__global__ void past_variable(int index) {
  table[index] = 1;  // <- here
}

__global__ void store_seven(int* value) { *value = 7; }

int main() {
  int status = print_error_apart([] { through_null<<<4, 64>>>(nullptr); });
  status &= print_error_apart([] { far_away<<<1, 1>>>(zeros(1), size_t{1} << 32); });
  status &=
      print_error_apart([] { never_set<<<1, 1>>>(reinterpret_cast<int*>(0xdeadbeefdeadbee0)); });
  status &= print_error_apart([] { overflows<<<1, 1>>>(zeros(1), 50'000, 50'000); });
  status &= print_error_apart([] { past_variable<<<1, 1>>>(4); });

  int* value = zeros(1);
  store_seven<<<1, 1>>>(value);
  printf("%d\n", fetch(value));
  return status;
}
