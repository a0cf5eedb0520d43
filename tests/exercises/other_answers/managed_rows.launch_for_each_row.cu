// One managed word takes each row's sum in turn.
#include <algorithm>

struct Row {
  const int* values;
  int length;
};

__global__ void add_up(const int* values, int length, int* sum) {
  for (int i = threadIdx.x; i < length; i += blockDim.x) atomicAdd(sum, values[i]);
}

__managed__ int row_sum;

void solve(const Row* rows, int* sums, int count) {
  for (int row = 0; row < count; ++row) {
    int *values = nullptr, *sum = nullptr;
    cudaMallocManaged(&values, rows[row].length * sizeof(int));
    cudaGetSymbolAddress(reinterpret_cast<void**>(&sum), row_sum);
    std::copy_n(rows[row].values, rows[row].length, values);
    row_sum = 0;
    add_up<<<1, 32>>>(values, rows[row].length, sum);
    cudaDeviceSynchronize();
    sums[row] = row_sum;
    cudaFree(values);
  }
}
