// __shared__ in every form. Thread 0 writes and thread 1 reads, so a private copy would fail.

#include "../../../agreement/expect.cuh"

__managed__ int results[4];

__shared__ int at_file_scope;
extern __shared__ int dynamic_words[];
extern __shared__ int dynamic_words[];

template <class T>
struct Traits {
  using Storage = T[2];
};

template <class T>
__device__ T* dynamic_as() {
  extern __shared__ __align__(16) unsigned char bytes[];
  return reinterpret_cast<T*>(bytes);
}

__global__ void declarators() {
  __shared__ int scalar, grid[2][3], *pointer, (*row)[3];
  static volatile __shared__ unsigned flag;
  __shared__ struct {
    int a, b;
  } pairs[2];
  if (threadIdx.x == 0) {
    scalar = 1, grid[1][2] = 2, pointer = &scalar, row = grid + 1;
    flag = 4, pairs[1].b = 8, at_file_scope = 16;
  }
  __syncthreads();
  static_assert(sizeof(grid) == 24);
  if (threadIdx.x == 1) results[0] = *pointer + (*row)[2] + flag + pairs[1].b + at_file_scope;
}

__global__ void alignments() {
  __shared__ char odd[3];
  alignas(64) __shared__ char first[3];
  __shared__ __align__(32) char second[3];
  __shared__ char third[3] __attribute__((aligned(128)));
  __shared__ alignas(128) char fourth[3];
  results[1] = size_t(fourth) % 128 == 0 && size_t(odd) != size_t(first) &&
               size_t(first) % 64 == 0 && size_t(second) % 32 == 0 && size_t(third) % 128 == 0;
}

template <class T, int n>
__global__ void dependent() {
  __shared__ typename Traits<T>::Storage storage;
  __shared__ T values[n > 1 ? n : 1];
  if (threadIdx.x == 0) storage[1] = 1, values[n - 1] = n;
  __syncthreads();
  if (threadIdx.x == 1) results[2] += storage[1] + values[n - 1];
}

__global__ void dynamic() {
  if (threadIdx.x == 0) dynamic_as<float>()[1] = 1.0f;
  __syncthreads();
  if (threadIdx.x == 1) results[3] = dynamic_words[1];
}

int main() {
  require_gpu();
  declarators<<<1, 2>>>();
  alignments<<<1, 1>>>();
  dependent<char, 3><<<1, 2>>>();
  dependent<double, 5><<<1, 2>>>();
  dynamic<<<1, 2, 8>>>();
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT(results[0] == 31);
  EXPECT(results[1] == 1);
  EXPECT(results[2] == 10);
  EXPECT(results[3] == 0x3f800000);
  return exit_status();
}
