// The runs that the trace's tests look at. The argument chooses one.
#include <cstdlib>
#include <string>

#include <cuda_pipeline.h>

#include "../simulator/cases.cuh"

// Text that must stay text: </script><script>document.title = "run"</script> <!-- <img src=x>
__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[32][32];
  const int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[32 * y + x] + 32 * y + x;  // fills
  __syncthreads();
  const float value = tile[x][y];      // conflicts
  if (x < 8) out[32 * x + y] = value;  // scatters
}

__global__ void reverse(int* out) {
  __shared__ int values[64];
  values[threadIdx.x] = threadIdx.x;  // first side
  const int mirror = 63 - threadIdx.x;
  out[threadIdx.x] = values[mirror];  // second side
}

__global__ void race_of_blocks(int* data, int writer) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = 1;                                                     // early block
  if (i == gridDim.x * blockDim.x - 1) data[32 * writer + 3] = 2;  // late block
}

__global__ void store(int* data, int value) { data[threadIdx.x] = value; }

__global__ void wait_for_ever(const volatile int* flag) {
  while (*flag == 0) continue;  // never ends
}

__global__ void copy_in_background(const int* in, int* out) {
  __shared__ int stage[32];
  __pipeline_memcpy_async(&stage[threadIdx.x], &in[threadIdx.x], sizeof(int));  // starts
  __pipeline_commit();
  __pipeline_wait_prior(0);  // lands
  out[threadIdx.x] = stage[threadIdx.x];
}

// No two of its accesses are alike, and its fault comes last.
__global__ void gather_for_long(int* data, int count, int passes) {
  unsigned index = threadIdx.x;
  int sum = 0;
  for (int pass = 0; pass < passes; ++pass) {
    index = index * 1664525 + 1013904223;
    sum += data[index / 256 % count];
  }
  if (threadIdx.x == 255) data[count] = sum;  // too far
}

__global__ void overflow_stack(int* out) {
  volatile int local[300000];
  local[*out] = 1;
}

int main(int, char** argv) {
  const std::string run = argv[1];
  if (run == "transpose") transpose<<<1, dim3(32, 32)>>>(zeros<float>(1024), zeros<float>(1024));
  if (run == "reverse") reverse<<<1, 64>>>(zeros(64));
  if (run == "near_blocks") race_of_blocks<<<100, 32>>>(zeros(32 * 100), 50);
  if (run == "far_blocks") race_of_blocks<<<40000, 32>>>(zeros(32 * 40000), 50);
  if (run == "overrun") store<<<1, 32>>>(zeros(30), 1);
  if (run == "deadlock") wait_for_ever<<<1, 32>>>(zeros(1));
  if (run == "stack") overflow_stack<<<1, 1>>>(zeros(1));
  if (run == "copy") copy_in_background<<<1, 32>>>(zeros(32), zeros(32));
  if (run == "long") gather_for_long<<<1, 256>>>(zeros(1 << 16), 1 << 16, 20000);
  if (run == "crash") {
    store<<<1, 32>>>(nullptr, 1);
    std::abort();
  }
  if (run == "many_launches") {
    int* data = zeros(32);
    for (int i = 0; i < 20000; ++i) store<<<1, 32>>>(data, i);
  }
  if (run == "streams" || run == "event") {
    int* data = zeros(32);
    cudaStream_t first, second;
    cudaEvent_t done;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreate(&done);
    store<<<1, 32, 0, first>>>(data, 1);
    cudaEventRecord(done, first);
    if (run == "event") cudaStreamWaitEvent(second, done);
    store<<<1, 32, 0, second>>>(data, 2);
  }
  cudaDeviceSynchronize();
}
