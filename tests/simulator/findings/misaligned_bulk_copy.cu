// expect: misaligned
// says: its source 4 bytes past a multiple of 16
// says: its destination 8 bytes past a multiple of 16
// says: bulk copy of 24 bytes
// says: its box in shared memory 64 bytes past a multiple of 128
// says: which is 4 elements
#include "../../agreement/hopper_instructions.cuh"
#include "../cases.cuh"

__global__ void copy(int mistake, const int* in, const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) int tile[128];
  __shared__ uint64_t landed;
  init(landed, 1);
  if (mistake == 0) bulk_load(tile, in + 1, 16, landed);     // <- here
  if (mistake == 1) bulk_load(tile + 2, in, 16, landed);     // <- here
  if (mistake == 2) bulk_load(tile, in, 24, landed);         // <- here
  if (mistake == 3) load_box(tile + 16, map, 0, 0, landed);  // <- here
  if (mistake == 4) load_box(tile, map, 1, 0, landed);       // <- here
}

int main() {
  for (int mistake = 0; mistake < 5; ++mistake) {
    int* in = zeros(64 * 64);
    copy<<<1, 1>>>(mistake, in, Tensor{in}.map());
    assert(cudaDeviceSynchronize() != cudaSuccess);
    cudaDeviceReset();
  }
}
