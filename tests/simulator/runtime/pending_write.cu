// expect: clean
// prints: kernel 1 0
// prints: copy 1 0
// prints: waited 0 0
#include <cudasim.h>

__global__ void fill(int* values) { values[threadIdx.x] = 1; }

int main() {
  int *managed, *pinned;
  cudaMallocManaged(&managed, 8 * sizeof(int));
  cudaMallocHost(&pinned, 8 * sizeof(int));
  const auto print_halves = [](const char* writer, const int* values) {
    const std::string first = cudasim::pending_write(values, 4 * sizeof(int));
    const std::string second = cudasim::pending_write(values + 4, 4 * sizeof(int));
    printf("%s %d %d\n", writer, first.find(writer) != first.npos, !second.empty());
  };

  fill<<<1, 4>>>(managed);
  print_halves("kernel", managed);
  cudaMemcpyAsync(pinned, managed, 4 * sizeof(int), cudaMemcpyDefault);
  print_halves("copy", pinned);
  cudaDeviceSynchronize();
  printf("waited %d %d\n", !cudasim::pending_write(managed, 4).empty(),
         !cudasim::pending_write(pinned, 4).empty());
}
