// expect: misaligned
// says: gives ldmatrix a row that starts 2 bytes past a multiple of 16
// prints: cudaSuccess
// prints: cudaErrorMisalignedAddress
#include "../cases.cuh"

__global__ void load_rows(unsigned* out, int pitch) {
  __shared__ __align__(16) unsigned short tile[256];
  for (int i = threadIdx.x; i < 256; i += 32) tile[i] = i;
  __syncwarp();
  // One matrix takes the addresses of eight lanes, and ignores the rest.
  const unsigned row = threadIdx.x < 8 ? __cvta_generic_to_shared(tile + threadIdx.x * pitch) : 1;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"  // <- here
               : "=r"(out[threadIdx.x])
               : "r"(row));
}

int main() {
  for (const int pitch : {24, 17}) {
    load_rows<<<1, 32>>>(zeros<unsigned>(32), pitch);
    print_error_and_reset();
  }
}
