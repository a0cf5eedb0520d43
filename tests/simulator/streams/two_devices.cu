// expect: race
// env: CUDASIM_DEVICES=2
// says: They are on different devices
#include "../cases.cuh"

__global__ void produce(int* value) { *value = 1; }
__global__ void in_order(int* value) { *value += 1; }
__global__ void too_soon(int* value) { *value += 1; }                // <- here
__global__ void for_one_device(int* value) { atomicAdd(value, 1); }  // <- here
__global__ void for_all_devices(int* value) { atomicAdd_system(value, 1); }

int main() {
  int *values, *on_first = zeros(1);
  cudaMallocManaged(&values, 4 * sizeof(int));
  memset(values, 0, 4 * sizeof(int));
  cudaEvent_t produced;
  cudaEventCreate(&produced);
  produce<<<1, 1>>>(values);
  cudaEventRecord(produced);
  produce<<<1, 1>>>(values + 1);
  for_one_device<<<1, 1>>>(values + 2);
  for_all_devices<<<1, 1>>>(values + 3);
  produce<<<1, 1>>>(on_first);

  cudaSetDevice(1);
  cudaStreamWaitEvent(nullptr, produced);
  in_order<<<1, 1>>>(values);
  too_soon<<<1, 1>>>(values + 1);
  for_one_device<<<1, 1>>>(values + 2);
  for_all_devices<<<1, 1>>>(values + 3);

  // cudaMemcpyPeer waits for both devices.
  int* on_second = zeros(1);
  cudaMemcpyPeer(on_second, 1, on_first, 0, sizeof(int));
  in_order<<<1, 1>>>(on_second);
}
