// expect: race
// says: the scope of one does not reach the other thread
#include "../cases.cuh"

__global__ void within_block(int* counts) { atomicAdd_block(counts + blockIdx.x, 1); }

__global__ void across_blocks(int* count) {
  atomicAdd_block(count, 1);  // <- here
}

int main() {
  within_block<<<2, 64>>>(zeros(2));
  across_blocks<<<2, 64>>>(zeros(1));
}
