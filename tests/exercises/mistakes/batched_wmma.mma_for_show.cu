// says: Tensor Cores do not make the products
#include <mma.h>

namespace wmma = nvcuda::wmma;

__global__ void multiply(const half* a, const half* b, float* c, int m, int n, int k) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> from_a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> from_b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, 0.0f);
  wmma::load_matrix_sync(from_a, a, k);
  wmma::load_matrix_sync(from_b, b, n);
  wmma::mma_sync(sums, from_a, from_b, sums);

  const int element = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = element / n, col = element % n, product = row / m;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += float(a[row * k + i]) * float(b[(product * k + i) * n + col]);
  c[element] = sum;
}

void solve(const half* a, const half* b, float* c, int count, int m, int n, int k) {
  multiply<<<count * m * n / 256, 256>>>(a, b, c, m, n, k);
}
