// expect: clean
// Rows 128 bytes apart share their banks, so each of four 8 by 8 matrices takes eight turns.
// prints: 28 28
// prints: 0 0
#include <cudasim.h>
#include <mma.h>

#include "../cases.cuh"

namespace wmma = nvcuda::wmma;

template <bool uses_wmma>
__global__ void load_tile(unsigned* out, int pitch) {
  __shared__ __align__(32) half tile[16 * 72];
  for (int i = threadIdx.x; i < 16 * 72; i += 32) tile[i] = 1;
  __syncwarp();
  if (uses_wmma) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::load_matrix_sync(a, tile, pitch);
    out[threadIdx.x] = a.x[0];
  } else {
    const half* row = tile + threadIdx.x % 16 * pitch + threadIdx.x / 16 * 8;
    unsigned a[4];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
                 : "l"(row));
    out[threadIdx.x] = a[0];
  }
}

int main() {
  unsigned* out = zeros<unsigned>(32);
  for (const int pitch : {64, 72}) {
    const auto by_wmma = cudasim::profile([&] { load_tile<true><<<1, 32>>>(out, pitch); });
    const auto by_hand = cudasim::profile([&] { load_tile<false><<<1, 32>>>(out, pitch); });
    printf("%d %d\n", int(by_wmma.bank_conflicts), int(by_hand.bank_conflicts));
  }
}
