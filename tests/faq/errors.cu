// Makes the mistake that its argument names, and prints the error as the FAQ's heading gives it.
// A fault is sticky, so each mistake needs a process of its own.
#include <cstring>

#include "../agreement/expect.cuh"

__global__ void nothing() {}
__global__ void store(int* where) { *where = 1; }
__global__ void copy_four(const int* in, int* out) {
  *reinterpret_cast<int4*>(out) = *reinterpret_cast<const int4*>(in);
}

__global__ void sum_with_one_barrier(int* total) {
  __shared__ int partial[256];
  partial[threadIdx.x] = threadIdx.x;
  __syncthreads();
  for (unsigned distance = 128; distance > 0; distance /= 2) {
    if (threadIdx.x < distance) partial[threadIdx.x] += partial[threadIdx.x + distance];
  }
  __syncthreads();
  if (threadIdx.x == 0) *total = partial[0];
}

// Left for the end of the process to free.
int* zeros(int count) {
  int* device = nullptr;
  EXPECT_OK(cudaMalloc(&device, count * sizeof(int)));
  EXPECT_OK(cudaMemset(device, 0, count * sizeof(int)));
  return device;
}

void copy_too_much() {
  const int host[8] = {};
  cudaMemcpy(zeros(4), host, sizeof(host), cudaMemcpyHostToDevice);
}

__device__ int limit;
constexpr int seven = 7;

struct Mistake {
  const char* name;
  void (*make)();
};

constexpr Mistake mistakes[] = {
    {"long-copy", copy_too_much},
    {"symbol-address", [] { cudaMemcpyToSymbol(&limit, &seven, sizeof(int)); }},
    {"symbol-name", [] { cudaMemcpyToSymbol("limit", &seven, sizeof(int)); }},
    {"symbol-allocated", [] { cudaMemcpyToSymbol(zeros(1), &seven, sizeof(int)); }},
    {"symbol-right", [] { cudaMemcpyToSymbol(limit, &seven, sizeof(int)); }},
    {"large-block", [] { nothing<<<1, dim3(64, 64)>>>(); }},
    {"empty-grid", [] { nothing<<<0, 256>>>(); }},
    {"null-pointer", [] { store<<<1, 1>>>(nullptr); }},
    {"odd-offset", [] { copy_four<<<1, 1>>>(zeros(8) + 1, zeros(4)); }},
    {"none", [] { nothing<<<1, 1>>>(); }},
    // What a GPU makes of these two is a matter of luck, so only the simulator is asked.
    {"overrun", [] { store<<<1, 1>>>(zeros(100) + 100); }},
    {"one-barrier", [] { sum_with_one_barrier<<<1, 256>>>(zeros(1)); }},
};

int main(int argc, char** argv) {
  for (const Mistake& mistake : mistakes) {
    if (argc != 2 || std::strcmp(argv[1], mistake.name) != 0) continue;
    require_gpu();
    mistake.make();
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess) error = cudaDeviceSynchronize();
    std::printf("%s (%s)\n", cudaGetErrorString(error), cudaGetErrorName(error));
    return error == cudaSuccess ? 0 : 1;
  }
  std::fprintf(stderr, "usage: %s MISTAKE, which is one of:", argv[0]);
  for (const Mistake& mistake : mistakes) std::fprintf(stderr, " %s", mistake.name);
  std::fputc('\n', stderr);
  return 2;
}
