// expect: clean
// A cast from an array of narrow floats makes one access, as one from an array of floats does.
// prints: 1 1 1 1 wavefronts a row
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cudasim.h>

__device__ uint4 read(const uint4* from) { return *from; }

template <class T>
__global__ void copy(const uint4* in, uint4* out) {
  constexpr int chunk = sizeof(uint4) / sizeof(T);
  __shared__ __align__(16) T tile[4][8 * chunk];
  const int row = threadIdx.x / 8, col = threadIdx.x % 8 * chunk;
  *reinterpret_cast<uint4*>(&tile[row][col]) = read(in + threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = *reinterpret_cast<uint4*>(&tile[3 - row][col]);
}

template <class T>
void count(const uint4* in, uint4* out) {
  const cudasim::Counts counts = cudasim::profile([&] { copy<T><<<1, 32>>>(in, out); });
  cudaDeviceSynchronize();
  printf("%g ", counts.shared_wavefronts / 8.0);
}

int main() {
  uint4* chunks;
  cudaMalloc(&chunks, 64 * sizeof(uint4));
  cudaMemset(chunks, 0, 64 * sizeof(uint4));
  count<half>(chunks, chunks + 32);
  count<half2>(chunks, chunks + 32);
  count<__nv_bfloat16>(chunks, chunks + 32);
  count<__nv_fp8_e4m3>(chunks, chunks + 32);
  puts("wavefronts a row");
  cudaFree(chunks);
}
