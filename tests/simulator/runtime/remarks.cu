// expect: clean
// says: remarks.cu:14: warning: leak: 3 allocations made here, of 48 bytes in all
// says: remarks.cu:19: note: cudaMemset sets every byte
// says: remarks.cu:20: note: this asks for 9663676416 bytes, and the simulated GPU has
// says: of 8192 MiB. CUDASIM_MEMORY_MB sets its size
// prints: cudaErrorMemoryAllocation cudaErrorMemoryAllocation
#include "../cases.cuh"

int main(int argc, char**) {
  float *kept, *leaked, *too_large;
  cudaMalloc(&kept, 16);
#pragma nounroll
  for (int frame = 0; frame < 2 + argc; ++frame) {
    cudaMalloc(&leaked, 16);
  }
  cudaMemset(kept, 0.0f, 16);
  cudaMemset(kept, 0xff, 16);

  cudaMemset(kept, 1.0f, 16);
  printf("%s ", cudaGetErrorName(cudaMalloc(&too_large, size_t{9} << 30)));
  puts(cudaGetErrorName(cudaMallocManaged(&too_large, size_t{9} << 30)));
}
