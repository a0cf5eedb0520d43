// expect: clean
// prints: 8 requests, 128 lanes, 32 sectors, 512 bytes
// prints: 5 requests, 112 lanes, 20 sectors, 448 bytes
// Lanes that skip an iteration, or leave a loop early, meet the others again.
#include <cudasim.h>

#include "../cases.cuh"

__global__ void every_other(int* rows) {
  for (int row = 0; row < 8; ++row) {
    if ((row + threadIdx.x) % 2) continue;
    rows[row * 32 + threadIdx.x] = 1;
  }
}

__global__ void uneven(int* rows) {
  for (int row = 0; row <= threadIdx.x % 4; ++row) rows[row * 32 + threadIdx.x] = 1;
  rows[7 * 32 + threadIdx.x] = 1;
}

int main() {
  for (const auto kernel : {every_other, uneven}) {
    const cudasim::Counts counts = cudasim::profile([=] { kernel<<<1, 32>>>(zeros(256)); });
    printf("%d requests, %d lanes, %d sectors, %d bytes\n", int(counts.global_requests),
           int(counts.active_lanes), int(counts.global_sectors), int(counts.global_bytes_used));
  }
}
