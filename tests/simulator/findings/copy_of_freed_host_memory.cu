// expect: use-after-free
// says: host memory that has been freed
#include <vector>

#include "../cases.cuh"

int main() {
  std::vector<int> values(4);
  const int* before_growing = values.data();
  values.resize(400);
  cudaMemcpy(zeros(4), values.data(), 4 * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(zeros(4), before_growing, 4 * sizeof(int), cudaMemcpyHostToDevice);  // <- here
}
