// Tiles of 64 x 64 with 4 x 4 sums, slices of 16, fmaf, and atomics in place of a second kernel.
__device__ float4 fetch(const float* p, int rows, int cols, int r, int c) {
  if (r < rows && c < cols && cols % 4 == 0) return *(const float4*)(p + (size_t)r * cols + c);
  float v[4];
  for (int j = 0; j < 4; ++j) v[j] = r < rows && c + j < cols ? p[(size_t)r * cols + c + j] : 0.f;
  return make_float4(v[0], v[1], v[2], v[3]);
}

__global__ void gemm(const float* A, const float* B, float* C, int M, int N, int K, int chunk) {
  __shared__ float4 As[2][16][17], Bs[2][16][16];
  const int tx = threadIdx.x, ty = threadIdx.y, t = ty * 16 + tx;
  const int r0 = blockIdx.x * 64, c0 = blockIdx.y * 64, k0 = blockIdx.z * chunk;
  const int ar = t / 2 % 64, ak = t % 2 * 4 + t / 128 * 8;
  const int steps = (min(chunk, K - k0) + 15) / 16;
  float acc[16] = {};
  for (int s = -1; s < steps; ++s) {
    float4 next[2] = {};
    if (s + 1 < steps) {
      next[0] = fetch(A, M, K, r0 + ar, k0 + 16 * (s + 1) + ak);
      next[1] = fetch(B, K, N, k0 + 16 * (s + 1) + ty, c0 + 4 * tx);
    }
    for (int i = 0; s >= 0 && i < 16; ++i) {
      const float4 p = As[s & 1][i][ty], q = Bs[s & 1][i][tx];
      const float ps[] = {p.x, p.y, p.z, p.w}, qs[] = {q.x, q.y, q.z, q.w};
      for (int j = 0; j < 16; ++j) acc[j] = fmaf(ps[j / 4], qs[j % 4], acc[j]);
    }
    for (int j = 0; j < 4; ++j) ((float*)As[(s + 1) & 1][ak + j])[ar] = ((float*)next)[j];
    Bs[(s + 1) & 1][ty][tx] = next[1];
    __syncthreads();
  }
  for (int j = 0; j < 16; ++j) {
    const int r = r0 + 4 * ty + j / 4, c = c0 + 4 * tx + j % 4;
    if (r < M && c < N) atomicAdd(C + (size_t)r * N + c, acc[j]);
  }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
  const int chunk = (size_t)m * n > 512 * 512 ? k : 128;
  const dim3 grid((m + 63) / 64, (n + 63) / 64, (k + chunk - 1) / chunk);
  cudaMemsetAsync(c, 0, sizeof(float) * m * n);
  gemm<<<grid, dim3(16, 16)>>>(a, b, c, m, n, k, chunk);
}
