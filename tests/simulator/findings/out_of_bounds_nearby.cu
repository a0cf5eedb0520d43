// expect: out-of-bounds
// says: thread (36,0,0) of block (1,0,0) writes 4 bytes at byte 400 of the 400-byte
// says: before its start
// says: third argument
// says: uses the index -1 in an array of type
// says: kernels can only read
// says: 36 bytes from byte 0 on do not fit in the 32-byte
#include "../cases.cuh"

__global__ void overrun(int* values, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = i;
  if (i <= n) values[i] = i;  // <- here
}

__global__ void underrun(const int* in, int* out) {
  out[threadIdx.x] = in[int(threadIdx.x) - 1];  // <- here
}

__global__ void straddle(const float4* in, float4* out) {
  *out = in[1];  // <- here
}

__global__ void in_shared(int last) {
  __shared__ int fixed[32];
  extern __shared__ int sized_at_launch[];
  fixed[last - 1] = 0;
  fixed[last] = 0;            // <- here
  sized_at_launch[last] = 0;  // <- here
}

__global__ void inside_libraries(int* values, int n) {
  values[0] = __ldg(values + n);                     // <- here
  atomicAdd(&values[n], 1);                          // <- here
  memcpy(values + 2, values + n - 2, 3 * sizeof n);  // <- here
  memset(values, 0, (n + 1) * sizeof n);             // <- here
}

__global__ void onto_valid_memory(int* out, int four) {
  __shared__ int tile[2][4];
  const int local[4] = {1, 2, 3, four};
  out[0] = local[four];      // <- here
  out[1] = local[four - 5];  // <- here
  tile[0 * four][four] = 1;  // <- here

  tile[0][four + 1] = 1;
  const int* never_read = &local[2 * four];
  const int* unused_row = tile[four];
  out[2] = never_read != unused_row;
}

__constant__ int weights[4];

__global__ void into_constant() {
  weights[0] = 1;  // <- here
}

int main() {
  int host[9] = {};
  cudaMemcpy(zeros(8), host, sizeof host, cudaMemcpyHostToDevice);  // <- here
  cudaMemset(zeros(8), 0, sizeof host);                             // <- here
  cudaMemcpyToSymbol(weights, host, sizeof host);                   // <- here
  assert(cudaMemset(zeros(8), 0, sizeof host) == cudaErrorInvalidValue);

  onto_valid_memory<<<1, 1>>>(zeros(3), 4);
  into_constant<<<1, 1>>>();
  overrun<<<2, 64>>>(zeros(100), 100);
  underrun<<<1, 32>>>(zeros(32), zeros(32));
  straddle<<<1, 1>>>(reinterpret_cast<float4*>(zeros(7)), zeros<float4>(1));
  in_shared<<<1, 1, 33>>>(32);
  inside_libraries<<<1, 1>>>(zeros(8), 8);

  int* managed;
  cudaMallocManaged(&managed, 4 * sizeof(int));
  managed[3] = 1;
  managed[4] = 1;  // <- here
}
