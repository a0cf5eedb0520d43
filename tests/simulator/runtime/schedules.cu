// expect: clean
// prints: aabb 0123 3210 / 0123 3210
#include <cudasim.h>

#include "../cases.cuh"

__global__ void two_letters() {
  printf("a");
  printf("b");
}

__global__ void number() { printf("%d", blockIdx.x); }

__device__ unsigned tickets;

__global__ void draw_ticket() { printf("%u", atomicInc(&tickets, gridDim.x - 1)); }

void run_both_ways(void (*kernel)()) {
  for (const bool reversed : {false, true}) {
    cudaDeviceSynchronize();
    printf(" ");
    cudasim::reverse_blocks(reversed);
    kernel<<<4, 1>>>();
  }
  cudaDeviceSynchronize();
}

int main() {
  two_letters<<<1, 2>>>();
  run_both_ways(number);
  printf(" /");
  run_both_ways(draw_ticket);
  printf("\n");
}
