// expect: race
#include <mma.h>

#include "../cases.cuh"

namespace wmma = nvcuda::wmma;
using Sums = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__device__ unsigned load_matrix(const unsigned* tile) {
  const unsigned row = __cvta_generic_to_shared(tile + threadIdx.x % 8 * 4);
  unsigned got;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(got) : "r"(row));
  return got;
}

__global__ void ldmatrix_after_a_barrier() {
  __shared__ __align__(16) unsigned tile[32];
  tile[threadIdx.x] = 1;
  __syncwarp();
  tile[threadIdx.x] = load_matrix(tile) + 1;  // the load is over by then
}

__global__ void ldmatrix_at_once(unsigned* out) {
  __shared__ __align__(16) unsigned tile[32];
  tile[threadIdx.x] = 1;
  const unsigned row = __cvta_generic_to_shared(tile + threadIdx.x % 8 * 4);
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"  // <- here
               : "=r"(out[threadIdx.x])
               : "r"(row));
}

// Each WMMA call waits for the warp first, so these need no barrier.
__global__ void through_a_tile(float* out) {
  __shared__ __align__(32) float tile[256];
  for (int i = threadIdx.x; i < 256; i += 32) tile[i] = i;
  Sums sums;
  wmma::load_matrix_sync(sums, tile, 16, wmma::mem_row_major);
  wmma::store_matrix_sync(tile, sums, 16, wmma::mem_col_major);
  wmma::load_matrix_sync(sums, tile, 16, wmma::mem_row_major);
  tile[threadIdx.x] = 0;
  wmma::store_matrix_sync(out, sums, 16, wmma::mem_row_major);
}

__global__ void read_after_a_store(float* out) {
  __shared__ __align__(32) float tile[256];
  Sums sums;
  wmma::fill_fragment(sums, 1);
  wmma::store_matrix_sync(tile, sums, 16, wmma::mem_row_major);
  out[threadIdx.x] = tile[threadIdx.x];  // <- here
}

__global__ void load_what_another_warp_stored(float* out) {
  __shared__ __align__(32) float tile[256];
  Sums sums;
  wmma::fill_fragment(sums, 1);
  if (threadIdx.x < 32) {
    wmma::store_matrix_sync(tile, sums, 16, wmma::mem_row_major);
  } else {
    wmma::load_matrix_sync(sums, tile, 16, wmma::mem_row_major);  // <- here
    out[threadIdx.x] = sums.x[0];
  }
}

int main() {
  ldmatrix_after_a_barrier<<<1, 32>>>();
  through_a_tile<<<1, 32>>>(zeros<float>(256));
  ldmatrix_at_once<<<1, 32>>>(zeros<unsigned>(32));
  read_after_a_store<<<1, 32>>>(zeros<float>(32));
  load_what_another_warp_stored<<<1, 64>>>(zeros<float>(64));
}
