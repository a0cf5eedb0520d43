#include <algorithm>
#include <cstddef>

constexpr int block_threads = 256;

__global__ void square(const float* in, float* out, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * in[i];
}

void solve(float (*read_sample)(size_t), float* samples, float* out, size_t n, float* staging,
           size_t chunk, cudaStream_t stream) {
  for (size_t c = 0; c * chunk < n; ++c) {
    const size_t first = c * chunk, count = std::min(chunk, n - first);
    const unsigned blocks = (count + block_threads - 1) / block_threads;

    // Two pieces, so that the CPU can fill one while the other is sent.
    float* piece = staging + c % 2 * chunk;
    for (size_t i = 0; i < count; ++i) piece[i] = read_sample(first + i);

    cudaMemcpyAsync(samples + first, piece, count * sizeof(float), cudaMemcpyHostToDevice, stream);
    square<<<blocks, block_threads, 0, stream>>>(samples + first, out + first, count);
  }
}
