// expect: clean
// prints: cudaErrorNotReady 7, 8, 9, 10
// Kernels that wait for the host, for another host thread, and for a kernel in another stream.
#include <thread>

#include "../cases.cuh"

__global__ void wait_then_copy(volatile int* flag, const int* data, int* out) {
  while (*flag == 0) continue;
  __threadfence_system();
  *out = *data;
}

__global__ void send(volatile int* flag, int* data, int value) {
  *data = value;
  __threadfence_system();
  *flag = 1;
}

int main() {
  int* words;
  cudaMallocHost(&words, 3 * sizeof(int));
  volatile int* flag = words;
  int *data = words + 1, *out = words + 2;
  cudaStream_t first, second;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);

  *flag = 0;
  wait_then_copy<<<1, 1, 0, first>>>(flag, data, out);
  printf("%s", cudaGetErrorName(cudaStreamQuery(first)));
  *data = 7;
  *flag = 1;
  cudaStreamSynchronize(first);
  printf(" %d", *out);

  *flag = 0;
  wait_then_copy<<<1, 1, 0, first>>>(flag, data, out);
  send<<<1, 1, 0, second>>>(flag, data, 8);
  cudaDeviceSynchronize();
  printf(", %d", *out);

  *flag = 0;
  send<<<1, 1, 0, second>>>(flag, data, 9);
  while (*flag == 0) continue;
  printf(", %d", *data);
  cudaDeviceSynchronize();

  *flag = 0;
  wait_then_copy<<<1, 1, 0, first>>>(flag, data, out);
  std::thread other([=] {
    usleep(20'000);
    *data = 10;
    *flag = 1;
  });
  cudaStreamSynchronize(first);
  other.join();
  printf(", %d\n", *out);
}
