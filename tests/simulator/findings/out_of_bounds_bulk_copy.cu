// expect: out-of-bounds
// says: negative coordinate
// says: 2 coordinates to a tensor map of rank 1
// says: multicasts to the block of rank 1
#include "../../agreement/hopper_instructions.cuh"
#include "../cases.cuh"

__global__ void copy(int mistake, const int* in, const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) int tile[32];
  __shared__ uint64_t landed;
  init(landed, 1);
  arrive_expecting(landed, mistake == 0 ? 256 : 128);
  if (mistake == 0) load_box(tile, map, 0, 0, landed);                // <- here
  if (mistake == 1) bulk_load(tile, in + 64 * 64 - 16, 128, landed);  // <- here
  if (mistake == 2) store_box(map, 0, -1, tile);                      // <- here
  if (mistake == 3) load_box(tile, map, 0, 0, landed);                // <- here
  if (mistake == 4) multicast(tile, in, 128, landed, 0b11);           // <- here
  wait(landed, 0);
}

int main() {
  for (int mistake = 0; mistake < 5; ++mistake) {
    int* in = zeros(64 * 64);
    Tensor tensor{in};
    if (mistake == 3) tensor.rank = 1;
    copy<<<1, 1>>>(mistake, in, tensor.map());
    cudaDeviceSynchronize();
    cudaDeviceReset();
  }
}
