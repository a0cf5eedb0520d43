// expect: race
// says: cufftExecC2C
#include <cufft.h>

#include "../cases.cuh"

int main() {
  cufftComplex *in = zeros<cufftComplex>(8), *out = zeros<cufftComplex>(8);
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cufftHandle plan;
  cufftPlan1d(&plan, 8, CUFFT_C2C, 1);
  cufftSetStream(plan, stream);
  cudaDeviceSynchronize();

  cufftExecC2C(plan, in, out, CUFFT_FORWARD);
  cudaMemsetAsync(in, 0, sizeof *in);  // <- here
  cudaDeviceSynchronize();
}
