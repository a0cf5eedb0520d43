// expect: deadlock
// says: expects 512 bytes, and its copies bring 256
// says: expects 128 bytes, and its copies bring 256
// says: has 1 of its 2 arrivals
// says: after 1 finished phases
#include "../../agreement/hopper_instructions.cuh"
#include "../cases.cuh"

__device__ uint64_t& start_copy(const int* in, int arrivals, int bytes) {
  __shared__ __align__(16) int tile[64];
  __shared__ uint64_t landed;
  init(landed, arrivals);
  arrive_expecting(landed, bytes);
  bulk_load(tile, in, sizeof tile, landed);
  return landed;
}

// All of these waits are bounded.
__global__ void too_many_bytes(const int* in) { wait(start_copy(in, 1, 512), 0); }    // <- here
__global__ void too_few_bytes(const int* in) { wait(start_copy(in, 1, 128), 0); }     // <- here
__global__ void too_few_arrivals(const int* in) { wait(start_copy(in, 2, 256), 0); }  // <- here
__global__ void wrong_parity(const int* in) { wait(start_copy(in, 1, 256), 1); }      // <- here

int main() {
  for (const auto kernel : {too_many_bytes, too_few_bytes, too_few_arrivals, wrong_parity}) {
    kernel<<<1, 1>>>(zeros(64));
    assert(cudaDeviceSynchronize() == cudaErrorLaunchTimeout);
    cudaDeviceReset();
  }
}
