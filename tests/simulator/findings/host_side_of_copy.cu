// expect: out-of-bounds
// says: has room for only 32
// says: has room for only 12
#include <vector>

#include "../cases.cuh"

int main(int argc, char**) {
  int *device = zeros(16), on_stack[8] = {};
  std::vector<int> on_heap(7 + argc);
  cudaMemcpy(on_heap.data(), device, 8 * sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpy(on_heap.data(), device, 9 * sizeof(int), cudaMemcpyDeviceToHost);  // <- here
  cudaMemcpy(device, &on_heap[5], 4 * sizeof(int), cudaMemcpyHostToDevice);     // <- here
  cudaMemcpy2D(on_heap.data(), 16, device, 16, 16, 3, cudaMemcpyDeviceToHost);  // <- here
  cudaMemcpy(on_stack, device, sizeof on_stack, cudaMemcpyDeviceToHost);
  cudaMemcpy(on_stack, device, sizeof on_stack + 1, cudaMemcpyDeviceToHost);  // <- here
}
