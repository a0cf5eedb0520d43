// expect: race
// says: They are in different streams
// says: A non-blocking stream and the default stream do not wait for each other
// says: may return before its data has landed
// says: cudaFreeAsync frees byte 0
// says: allocates it
// says: the host function writes
#include "../cases.cuh"

__global__ void produce(int* value) { *value = 1; }

__global__ void no_event(int* value) { *value += 1; }             // <- here
__global__ void event_too_early(int* value) { *value += 1; }      // <- here
__global__ void after_fill(int* value) { *value += 1; }           // <- here
__global__ void after_pageable_copy(int* value) { *value += 1; }  // <- here
__global__ void before_allocation(int* value) { *value = 1; }     // <- here
__global__ void after_host_function(int* value) { *value += 1; }  // <- here

int* settled() {
  int* value = zeros(1);
  cudaDeviceSynchronize();
  return value;
}

int main() {
  cudaStream_t first, second, apart;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  cudaEvent_t event;
  cudaEventCreate(&event);

  int* value = settled();
  produce<<<1, 1, 0, first>>>(value);
  no_event<<<1, 1, 0, second>>>(value);

  value = settled();
  cudaEventRecord(event, first);
  produce<<<1, 1, 0, first>>>(value);
  cudaStreamWaitEvent(second, event);
  event_too_early<<<1, 1, 0, second>>>(value);

  after_fill<<<1, 1, 0, apart>>>(zeros(1));

  int pageable = 1, *pinned;
  value = settled();
  cudaMemcpy(value, &pageable, sizeof pageable, cudaMemcpyHostToDevice);
  after_pageable_copy<<<1, 1, 0, apart>>>(value);

  cudaMallocHost(&pinned, sizeof(int));
  value = settled();
  produce<<<1, 1, 0, first>>>(value);
  cudaMemcpyAsync(pinned, value, sizeof(int), cudaMemcpyDeviceToHost, second);  // <- here
  cudaMemsetAsync(value, 0, sizeof(int), apart);                                // <- here

  cudaMallocAsync(&value, sizeof(int), first);
  before_allocation<<<1, 1, 0, second>>>(value);
  cudaFreeAsync(value, first);  // <- here

  cudaDeviceSynchronize();
  cudaLaunchHostFunc(first, [](void* data) { *static_cast<int*>(data) = 1; }, pinned);
  after_host_function<<<1, 1, 0, second>>>(pinned);
  cudaDeviceSynchronize();
  produce<<<1, 1, 0, first>>>(pinned);
  cudaLaunchHostFunc(second, [](void* data) { *static_cast<int*>(data) = 2; }, pinned);  // <- here
}
