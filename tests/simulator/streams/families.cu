// expect: race
// says: A child sees only what its launching thread had done
// says: unless they are in one stream
// says: cudaGridDependencySynchronize
#include "../cases.cuh"

__global__ void produce(int* value) { *value = 1; }
__global__ void in_order(int* value) { *value += 1; }
__global__ void ahead_of_parent(int* value) { *value += 1; }  // <- here
__global__ void beside_sibling(int* value) { *value += 1; }   // <- here

__global__ void parent(int* values) {
  if (threadIdx.x == 40) values[0] = 1;
  if (threadIdx.x != 0) return;
  ahead_of_parent<<<1, 1>>>(values);
  produce<<<1, 1>>>(values + 1);
  in_order<<<1, 1>>>(values + 1);
  produce<<<1, 1, 0, cudaStreamFireAndForget>>>(values + 2);
  beside_sibling<<<1, 1, 0, cudaStreamFireAndForget>>>(values + 2);
  for (int i = 0; i < 3; ++i) in_order<<<1, 1, 0, cudaStreamTailLaunch>>>(values + i);
}

__global__ void waits_first(int* value) {
  cudaGridDependencySynchronize();
  *value += 1;
}

__global__ void waits_too_late(int* value) {
  *value += 1;  // <- here
  cudaGridDependencySynchronize();
}

int main() {
  int* values = zeros(3);
  parent<<<1, 64>>>(values);
  for (int i = 0; i < 3; ++i) in_order<<<1, 1>>>(values + i);

  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization, {}};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{1, 1, 0, nullptr, &early, 1};
  cudaLaunchKernelEx(&config, waits_first, values + 2);
  cudaLaunchKernelEx(&config, waits_too_late, values + 2);
  in_order<<<1, 1>>>(values + 2);
}
