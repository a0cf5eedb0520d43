// expect: clean
// prints: stride 1: 0 of 128 shared words unwritten
// prints: stride 2: 64 of 256 shared words unwritten
// prints: warp 0 multiplies: 128 of 256 bytes read after multiplying
// prints: warp 1 multiplies: 0 of 256 bytes read after multiplying
#include <cudasim.h>

__device__ float in[64], out[64];

// With a stride of 2, the first block writes every word and the second leaves gaps.
__global__ void fill(int stride) {
  extern __shared__ float words[];
  for (int i = 0; i < (blockIdx.x == 0 ? stride : 1); ++i) words[stride * threadIdx.x + i] = 1;
}

// Warp 0 reads both before and after one warp's products.
__global__ void read_and_multiply(int multiplier, float x) {
  const int warp = threadIdx.x / 32;
  if (warp == 0) out[threadIdx.x] = in[threadIdx.x];
  if (warp == multiplier) out[threadIdx.x] = fmaf(x, x, x);
  if (warp == 0) out[threadIdx.x] = in[32 + threadIdx.x];
}

int main() {
  for (const int stride : {1, 2}) {
    const cudasim::Activity did = cudasim::observe([&] {
      fill<<<2, 64, 64 * stride * sizeof(float)>>>(stride);
      cudaDeviceSynchronize();
    });
    printf("stride %d: %zu of %zu shared words unwritten\n", stride,
           did.launches.at(0).unwritten_shared_words, did.launches.at(0).shared_words);
  }
  for (const int multiplier : {0, 1}) {
    const cudasim::Activity did = cudasim::observe([&] {
      read_and_multiply<<<1, 64>>>(multiplier, 2);
      cudaDeviceSynchronize();
    });
    printf("warp %d multiplies: %zu of %zu bytes read after multiplying\n", multiplier,
           did.executed().multipliers_bytes, did.executed().global.read);
  }
}
