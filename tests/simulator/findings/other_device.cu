// expect: device-pointer
// env: CUDASIM_DEVICES=2
// says: which is on device 0, from device 1
// says: cudaMemPoolSetAccess
// prints: cudaErrorIllegalAddress
// prints: cudaErrorIllegalAddress
// prints: cudaErrorIllegalAddress
// prints: cudaErrorIllegalAddress
// prints: cudaSuccess
#include "../cases.cuh"

__global__ void allowed(int* value) { *value = 1; }

__global__ void never_enabled(int* value) {
  *value = 1;  // <- here
}

__global__ void disabled(int* value) {
  *value = 1;  // <- here
}

__global__ void pooled(int* value) {
  *value = 1;  // <- here
}

__global__ void enabled_the_other_way(int* value) {
  *value = 1;  // <- here
}

int main() {
  int *on_first = zeros(1), *managed, *from_pool;
  cudaMallocManaged(&managed, sizeof(int));
  cudaMallocAsync(&from_pool, sizeof(int), nullptr);
  cudaDeviceSynchronize();

  cudaSetDevice(1);
  allowed<<<1, 1>>>(managed);
  int status = print_error_apart([=] { never_enabled<<<1, 1>>>(on_first); });

  cudaDeviceEnablePeerAccess(0, 0);
  allowed<<<1, 1>>>(on_first);
  status &= print_error_apart([=] { pooled<<<1, 1>>>(from_pool); });
  cudaDeviceDisablePeerAccess(0);
  status &= print_error_apart([=] { disabled<<<1, 1>>>(on_first); });

  cudaSetDevice(0);
  cudaDeviceEnablePeerAccess(1, 0);
  cudaSetDevice(1);
  status &= print_error_apart([=] { enabled_the_other_way<<<1, 1>>>(on_first); });

  cudaMemPool_t pool;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
  cudaMemPoolSetAccess(pool, &access, 1);
  allowed<<<1, 1>>>(from_pool);
  print_error_and_reset();
  return status;
}
