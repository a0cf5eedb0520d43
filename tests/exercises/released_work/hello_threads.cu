#include <cstdio>

__global__ void greet() { printf("block %u, thread %u\n", blockIdx.x, threadIdx.x); }

void solve(int blocks, int block_threads) {
  greet<<<blocks, block_threads>>>();
  cudaDeviceSynchronize();
}

// The launch takes the place of two nested loops. Every thread runs the same `printf`, and only the
// values of `blockIdx` and `threadIdx` differ. Nothing says which block goes first, so the lines may
// come in any order. The launch returns at once, and `cudaDeviceSynchronize` waits for the kernel and
// for what it printed.
