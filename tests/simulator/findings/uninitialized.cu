// expect: uninitialized
#include "../cases.cuh"

__global__ void accumulate(int* total) {
  atomicAdd(total, 1);  // <- here
}

__global__ void read_copy(const int* copy, int* out) {
  out[0] = copy[3];
  out[1] = copy[4];  // <- here
}

__global__ void read_managed(const int* managed, int* out) {
  out[0] = managed[0];
  out[1] = managed[1];  // <- here
}

__global__ void left_by_another_block(int* out) {
  __shared__ int value;
  if (blockIdx.x == 0) value = 1;
  __syncthreads();
  out[blockIdx.x] = value;  // <- here
}

__global__ void exchange(int* out) {
  __shared__ int set, lock;
  atomicExch(&set, 1);
  out[0] = set;
  out[1] = atomicExch(&lock, 1);  // <- here
}

int main() {
  int *total, *half_filled, *managed;
  cudaMalloc(&total, sizeof(int));
  accumulate<<<2, 32>>>(total);

  cudaMalloc(&half_filled, 8 * sizeof(int));
  cudaMemset(half_filled, 0, 4 * sizeof(int));
  int* copy = zeros(8);
  cudaMemcpy(copy, half_filled, 8 * sizeof(int), cudaMemcpyDeviceToDevice);
  read_copy<<<1, 1>>>(copy, zeros(2));

  cudaMallocManaged(&managed, 2 * sizeof(int));
  sscanf("0", "%d", managed);  // a write that no hook sees
  read_managed<<<1, 1>>>(managed, zeros(2));

  left_by_another_block<<<2, 1>>>(zeros(2));
  exchange<<<1, 1>>>(zeros(2));
}
