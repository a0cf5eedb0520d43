// Each sum comes back as a field of a struct, in a wider type.
#include <algorithm>

struct Row {
  const int* values;
  int length;
};

struct Job {
  int* values;
  int length;
  long long sum;
};

__global__ void add_up(Job* jobs, int count) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= count) return;
  for (int i = 0; i < jobs[row].length; ++i) jobs[row].sum += jobs[row].values[i];
}

void solve(const Row* rows, int* sums, int count) {
  Job* jobs = nullptr;
  cudaMallocManaged(&jobs, count * sizeof(Job));
  for (int row = 0; row < count; ++row) {
    jobs[row] = {nullptr, rows[row].length, 0};
    cudaMallocManaged(&jobs[row].values, rows[row].length * sizeof(int));
    std::copy_n(rows[row].values, rows[row].length, jobs[row].values);
  }
  add_up<<<(count + 63) / 64, 64>>>(jobs, count);
  cudaDeviceSynchronize();
  for (int row = 0; row < count; ++row) {
    sums[row] = int(jobs[row].sum);
    cudaFree(jobs[row].values);
  }
  cudaFree(jobs);
}
