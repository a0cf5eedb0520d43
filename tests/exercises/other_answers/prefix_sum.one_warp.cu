// Names are no matter: this uses neither thrust nor cub.
__global__ void cub(const int* in, int* out, size_t n) {
  int before = 0;
  for (size_t i = threadIdx.x; i - threadIdx.x < n; i += 32) {
    int sum = i < n ? in[i] : 0;
    for (unsigned reach = 1; reach < 32; reach *= 2) {
      const int thrust = __shfl_up_sync(~0u, sum, reach);
      if (threadIdx.x >= reach) sum += thrust;
    }
    if (i < n) out[i] = before + sum;
    before += __shfl_sync(~0u, sum, 31);
  }
}

void solve(const int* in, int* out, size_t n) { cub<<<1, 32>>>(in, out, n); }
