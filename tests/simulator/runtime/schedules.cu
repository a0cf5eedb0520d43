// expect: clean
// prints: aabb 0123 3210
#include <cudasim.h>

#include "../cases.cuh"

__global__ void two_letters() {
  printf("a");
  printf("b");
}

__global__ void number() { printf("%d", blockIdx.x); }

int main() {
  two_letters<<<1, 2>>>();
  for (const bool reversed : {false, true}) {
    cudaDeviceSynchronize();
    printf(" ");
    cudasim::reverse_blocks(reversed);
    number<<<4, 1>>>();
  }
  cudaDeviceSynchronize();
  printf("\n");
}
