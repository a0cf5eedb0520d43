// expect: host-pointer
// says: curandGenerateUniform writes `outputPtr`, which is not in device memory
// prints: cudaErrorIllegalAddress
#include <curand.h>

#include "../cases.cuh"

int main() {
  float numbers[4];
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateUniform(generator, numbers, 4);  // <- here
  print_error_and_reset();
}
