#include <algorithm>
#include <cstddef>

constexpr int block_threads = 256, pieces = 3;

__global__ void halve(float* values, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) values[i] *= 0.5f;
}

void solve(const float* in, float* out, size_t n, float* buffer, size_t chunk, cudaStream_t uploads,
           cudaStream_t kernels, cudaStream_t downloads) {
  cudaEvent_t uploaded, computed;
  cudaEventCreateWithFlags(&uploaded, cudaEventDisableTiming);
  cudaEventCreateWithFlags(&computed, cudaEventDisableTiming);

  for (size_t c = 0; c * chunk < n; ++c) {
    const size_t first = c * chunk, count = std::min(chunk, n - first);
    const unsigned blocks = (count + block_threads - 1) / block_threads;
    float* piece = buffer + c % pieces * chunk;

    cudaMemcpyAsync(piece, in + first, count * sizeof(float), cudaMemcpyHostToDevice, uploads);
    cudaEventRecord(uploaded, uploads);

    cudaStreamWaitEvent(kernels, uploaded);
    halve<<<blocks, block_threads, 0, kernels>>>(piece, count);
    cudaEventRecord(computed, kernels);

    cudaStreamWaitEvent(downloads, computed);
    cudaMemcpyAsync(out + first, piece, count * sizeof(float), cudaMemcpyDeviceToHost, downloads);
  }

  // Work that is already queued does not need them.
  cudaEventDestroy(uploaded);
  cudaEventDestroy(computed);
}
