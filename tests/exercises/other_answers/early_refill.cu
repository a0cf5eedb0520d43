// No event: it waits for the stream after the reading, and before it queues the next copy.
#include <algorithm>

__global__ void square_all(const float* in, float* out, size_t n) {
  for (size_t i = threadIdx.x; i < n; i += blockDim.x) out[i] = in[i] * in[i];
}

void solve(float (*read_sample)(size_t), float* samples, float* out, size_t n, float* staging,
           size_t chunk, cudaStream_t stream) {
  float *filling = staging, *sending = staging + chunk;
  for (size_t done = 0; done < n; done += chunk) {
    const size_t count = std::min(chunk, n - done);
    std::generate_n(filling, count, [&, i = done]() mutable { return read_sample(i++); });
    cudaStreamSynchronize(stream);
    std::swap(filling, sending);
    cudaMemcpyAsync(samples + done, sending, 4 * count, cudaMemcpyDefault, stream);
    square_all<<<1, 64, 0, stream>>>(samples + done, out + done, count);
  }
}
