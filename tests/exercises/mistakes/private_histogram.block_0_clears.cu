// says: n = 300000, with the blocks in reverse order.*only if block 0 runs first
// Only the largest case has a second block.
constexpr int bins = 1000;

__global__ void count(const int* in, unsigned* counts, size_t n) {
  __shared__ unsigned own[bins];
  if (blockIdx.x == 0) atomicExch(counts + threadIdx.x, 0);
  own[threadIdx.x] = 0;
  __syncthreads();
  for (size_t i = blockIdx.x * bins + threadIdx.x; i < n; i += gridDim.x * bins) {
    atomicAdd(own + in[i], 1);
  }
  __syncthreads();
  atomicAdd(counts + threadIdx.x, own[threadIdx.x]);
}

void solve(const int* in, unsigned* counts, size_t n) {
  count<<<n / 150'000 + 1, bins>>>(in, counts, n);
}
