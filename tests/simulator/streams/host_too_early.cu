// expect: race
// says: A launch returns before its work is done
// says: the copy at
// prints: 1 1 0 1 1
#include "../cases.cuh"

__global__ void produce(int* values) { values[threadIdx.x] = 1; }

__managed__ int answer;
__global__ void give_answer() { answer = 1; }

int main() {
  int *managed, *pinned, *device = zeros(1), *registered = new int[64]();
  cudaMallocManaged(&managed, 2 * sizeof(int));
  cudaMallocHost(&pinned, sizeof(int));
  cudaHostRegister(registered, 64 * sizeof(int), cudaHostRegisterDefault);
  cudaStream_t stream, other;
  cudaStreamCreate(&stream);
  cudaStreamCreate(&other);

  produce<<<1, 1, 0, stream>>>(managed);
  managed[1] = 2;  // which the kernel never touches
  cudaStreamSynchronize(other);
  printf("%d", managed[0]);  // <- here

  give_answer<<<1, 1>>>();
  printf(" %d", answer);  // <- here

  cudaMemcpyAsync(pinned, device, sizeof(int), cudaMemcpyDeviceToHost, stream);
  printf(" %d", *pinned);  // <- here
  cudaStreamSynchronize(stream);

  *pinned = 1;
  cudaMemcpyAsync(device, pinned, sizeof(int), cudaMemcpyHostToDevice, stream);
  printf(" %d", *pinned);
  *pinned = 2;  // <- here

  cudaMemcpyAsync(registered, device, sizeof(int), cudaMemcpyDeviceToHost, stream);
  printf(" %d\n", registered[0]);  // <- here
  cudaHostUnregister(registered);
}
