// expect: out-of-bounds
// says: writes 4 bytes at (16, 0, 0) of a surface of 16 bytes x 4 x 1
// prints: cudaErrorIllegalAddress
#include "../cases.cuh"

__global__ void fill_row(cudaSurfaceObject_t surface) {
  surf2Dwrite(1.0f, surface, 4 * threadIdx.x, 0, cudaBoundaryModeZero);
  surf2Dwrite(1.0f, surface, 4 * threadIdx.x, 0);  // <- here
}

int main() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{};
  cudaSurfaceObject_t surface;
  cudaMallocArray(&resource.res.array.array, &format, 4, 4, cudaArraySurfaceLoadStore);
  cudaCreateSurfaceObject(&surface, &resource);
  fill_row<<<1, 5>>>(surface);
  print_error_and_reset();
}
