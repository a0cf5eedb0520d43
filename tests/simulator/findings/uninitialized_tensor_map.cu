// expect: uninitialized
// says: must be a multiple of 16 below 2^40. Pad the rows
// says: tensor map that was never encoded
#include "../../agreement/hopper_instructions.cuh"
#include "../cases.cuh"

__global__ void copy(const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) int tile[64];
  __shared__ uint64_t landed;
  init(landed, 1);
  load_box(tile, map, 0, 0, landed);  // <- here
}

int main() {
  Tensor tensor{zeros(65 * 64)};
  tensor.strides[0] = 65 * sizeof(int);
  CUtensorMap map{};
  tensor.encode(&map);
  copy<<<1, 1>>>(map);
  cudaDeviceSynchronize();
}
