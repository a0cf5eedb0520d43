// expect: device-pointer
// says: cudaMemcpyToSymbol
// says: host code then crashed
#include <vector>

#include "../cases.cuh"

__device__ int counter;
__managed__ int shared_with_host;

int main(int argc, char**) {
  int* values = zeros(64);
  float* reals = zeros<float>(8);
  int host[64];
  shared_with_host = values[0];                  // <- here
  memcpy(host, values, sizeof host);             // <- here
  memset(values, 0, sizeof host);                // <- here
  std::vector<int> copy(values, values + argc);  // <- here
  std::vector<float> fixed(reals, reals + 8);    // <- here
  counter = 1;                                   // <- here
  free(values);                                  // <- here
  assert(copy.size() == fixed.size() + size_t(fixed[argc]));
}
