// expect: race
// env: CUDASIM_CONCURRENT_MANAGED=0
// says: no concurrent managed access
// prints: cudaErrorInvalidDevice cudaErrorInvalidDevice
#include "../cases.cuh"

__global__ void idle() {}

int main() {
  int *everyones, *hosts, *firsts;
  cudaMallocManaged(&everyones, sizeof(int));
  cudaMallocManaged(&hosts, sizeof(int), cudaMemAttachHost);
  cudaMallocManaged(&firsts, sizeof(int));
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaStreamAttachMemAsync(first, firsts);
  cudaStreamSynchronize(first);

  idle<<<1, 1, 0, second>>>();
  *everyones = 1;  // <- here
  *hosts = 1;
  *firsts = 1;
  idle<<<1, 1, 0, first>>>();
  *firsts = 2;  // <- here
  cudaStreamSynchronize(first);
  *firsts = 3;
  cudaDeviceSynchronize();
  *everyones = 2;

  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0};
  printf("%s ", cudaGetErrorName(cudaMemPrefetchAsync(everyones, sizeof(int), gpu, 0)));
  puts(cudaGetErrorName(
      cudaMemAdvise(everyones, sizeof(int), cudaMemAdviseSetPreferredLocation, gpu)));
}
