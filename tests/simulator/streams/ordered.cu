// expect: clean
// prints: 2 3 5 7 9 10 11 12 13 14
// Each way in which CUDA orders work, and nothing more.
#include <thread>

#include "../cases.cuh"

__global__ void increment(int* value) { *value += 1; }
__global__ void read_only(const int* value, int* out) { *out = *value; }
__global__ void count(int* value) { atomicAdd(value, 1); }

int main() {
  int *value, *pinned;
  cudaMallocManaged(&value, sizeof(int));
  cudaMallocHost(&pinned, sizeof(int));
  cudaStream_t first, second, apart;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  cudaEvent_t event;
  cudaEventCreate(&event);

  *value = 0;
  increment<<<1, 1, 0, first>>>(value);
  increment<<<1, 1, 0, first>>>(value);
  cudaStreamSynchronize(first);
  printf("%d", *value);

  increment<<<1, 1, 0, apart>>>(value);
  while (cudaStreamQuery(apart) == cudaErrorNotReady) continue;
  printf(" %d", *value);

  // The legacy stream comes between two blocking ones.
  increment<<<1, 1, 0, first>>>(value);
  cudaEventRecord(event);
  increment<<<1, 1, 0, cudaStreamPerThread>>>(value);
  cudaStreamSynchronize(nullptr);
  printf(" %d", *value);

  increment<<<1, 1, 0, apart>>>(value);
  cudaEventRecord(event, apart);
  cudaStreamWaitEvent(second, event);
  increment<<<1, 1, 0, second>>>(value);
  cudaEventRecord(event, second);
  cudaEventSynchronize(event);
  printf(" %d", *value);

  // Atomics need no order, and nor do reads.
  count<<<1, 1, 0, first>>>(value);
  count<<<1, 1, 0, apart>>>(value);
  cudaFree(zeros(1));
  read_only<<<1, 1, 0, first>>>(value, zeros(1));
  cudaMemcpyAsync(pinned, value, sizeof(int), cudaMemcpyDefault, second);
  printf(" %d", *value);

  cudaDeviceSynchronize();
  cudaLaunchHostFunc(first, [](void* data) { *static_cast<int*>(data) += 1; }, pinned);
  cudaMemcpyAsync(value, pinned, sizeof(int), cudaMemcpyDefault, first);
  printf(" %d", fetch(value));

  std::thread([=] {
    increment<<<1, 1, 0, cudaStreamPerThread>>>(value);
    cudaStreamSynchronize(cudaStreamPerThread);
  }).join();
  printf(" %d", *value);

  // Work in a stream that has been destroyed still counts.
  increment<<<1, 1, 0, second>>>(value);
  cudaStreamDestroy(second);
  printf(" %d", fetch(value));

  // An asynchronous copy has read pageable memory by the time it returns.
  int pageable = 13;
  cudaMemcpyAsync(value, &pageable, sizeof pageable, cudaMemcpyDefault, apart);
  pageable = 0;
  cudaStreamSynchronize(apart);
  printf(" %d", *value);

  // Columns of one matrix, copied at the same time.
  int *matrix = zeros(64), *rows;
  cudaMallocHost(&rows, 64 * sizeof(int));
  for (int i = 0; i < 64; ++i) rows[i] = 14;
  cudaDeviceSynchronize();
  cudaMemcpy2DAsync(matrix, 32, rows, 32, 16, 8, cudaMemcpyDefault, first);
  cudaMemcpy2DAsync(matrix + 4, 32, rows + 4, 32, 16, 8, cudaMemcpyDefault, apart);
  cudaDeviceSynchronize();
  printf(" %d\n", fetch(matrix + 63));
}
