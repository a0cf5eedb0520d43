// Each warp stores its own points, after the fence that covers every kind of memory.
__global__ void interleave(const float* x, const float* y, const float* z, float* points, int n) {
  __shared__ __align__(16) float3 packed[128];
  const int i = blockIdx.x * 128 + threadIdx.x;
  if (i < n) packed[threadIdx.x] = make_float3(x[i], y[i], z[i]);
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncwarp();
  if (i % 32 != 0 || i >= n) return;
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(points + 3 * i),
               "r"(unsigned(__cvta_generic_to_shared(packed + threadIdx.x))),
               "r"(12 * min(32, n - i))
               : "memory");
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
  asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}

void solve(const float* x, const float* y, const float* z, float* points, int n) {
  interleave<<<(n + 127) / 128, 128>>>(x, y, z, points, n);
}
