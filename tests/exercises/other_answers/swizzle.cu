// Tiles of 64 x 64, with rows of 64 bytes and another swizzle.
#include "small_tiles/mma.cuh"

__global__ void product(const uint4* a, const uint4* b, half* c, int n, int chunks) {
  __shared__ uint4 as[256], bs[256];
  float d[32] = {};
  for (int first = 0; first < chunks; first += 4) {
    __syncthreads();
    for (int row = threadIdx.x / 4, chunk = threadIdx.x % 4; row < 64; row += 32) {
      as[place(row, chunk)] = a[(64 * blockIdx.x + row) * chunks + first + chunk];
      bs[place(row, chunk)] = b[(64 * blockIdx.y + row) * chunks + first + chunk];
    }
    __syncthreads();
    accumulate(d, as, bs);
  }
  store(d, c, n, threadIdx.x);
}

void solve(const half* a, const half* b, half* c, int m, int n, int k) {
  product<<<dim3(m / 64, n / 64), 128>>>(reinterpret_cast<const uint4*>(a),
                                         reinterpret_cast<const uint4*>(b), c, n, k / 8);
}
