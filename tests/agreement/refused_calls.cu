// Calls that look harmless, and that a GPU refuses.
#include "expect.cuh"

__global__ void use_heap(void** block) { *block = malloc(16); }
__global__ void add_tiny(float* sum) { atomicAdd(sum, 1e-40f); }
__global__ void write_through(int* value) { *value = 1; }

void allocate_in_host_function(void* result) {
  void* memory = nullptr;
  *static_cast<cudaError_t*>(result) = cudaMalloc(&memory, 4);
}

int main() {
  require_gpu();
  cudaStream_t stream;
  char* managed;
  EXPECT_OK(cudaStreamCreate(&stream));
  EXPECT_OK(cudaMallocManaged(&managed, 8192));
  EXPECT_ERROR(cudaStreamAttachMemAsync(stream, managed, 4096), cudaErrorInvalidValue);
  EXPECT_ERROR(cudaStreamAttachMemAsync(stream, managed + 4096), cudaErrorInvalidValue);
  EXPECT_ERROR(cudaStreamAttachMemAsync(nullptr, managed, 0, cudaMemAttachSingle),
               cudaErrorInvalidValue);
  EXPECT_OK(cudaStreamAttachMemAsync(stream, managed, 8192));

  cudaEvent_t event;
  EXPECT_ERROR(cudaEventCreateWithFlags(&event, cudaEventInterprocess), cudaErrorInvalidValue);

  cudaError_t in_host_function = cudaSuccess;
  EXPECT_OK(cudaLaunchHostFunc(stream, allocate_in_host_function, &in_host_function));
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT(in_host_function == cudaErrorNotPermitted);

  float *sum, found = 1;
  EXPECT_OK(cudaMalloc(&sum, sizeof(void*)));
  EXPECT_OK(cudaMemset(sum, 0, sizeof(void*)));
  add_tiny<<<1, 1>>>(sum);
  EXPECT_OK(cudaMemcpy(&found, sum, sizeof found, cudaMemcpyDeviceToHost));
  EXPECT(found == 0);

  EXPECT_OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
  use_heap<<<1, 1>>>(reinterpret_cast<void**>(sum));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_ERROR(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20), cudaErrorInvalidValue);

  // On the simulator the fault is a finding too, which would set the exit status.
  write_through<<<1, 1>>>(nullptr);
  EXPECT_ERROR(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  cudaDeviceReset();
  EXPECT_ERROR(cudaMalloc(&sum, sizeof(float)), cudaErrorDevicesUnavailable);
  const int status = exit_status();
  fflush(stdout);
  _Exit(status);
}
