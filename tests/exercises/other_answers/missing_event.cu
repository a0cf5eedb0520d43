// A new event for every handover, and only two of the pieces.
#include <algorithm>
#include <vector>

__global__ void scale(float* values, size_t n) {
  for (size_t i = threadIdx.x; i < n; i += blockDim.x) values[i] /= 2;
}

void solve(const float* in, float* out, size_t n, float* buffer, size_t chunk, cudaStream_t uploads,
           cudaStream_t kernels, cudaStream_t downloads) {
  std::vector<cudaEvent_t> marks;
  const auto mark = [&](cudaStream_t stream) {
    cudaEventCreate(&marks.emplace_back());
    cudaEventRecord(marks.back(), stream);
    return marks.back();
  };
  for (size_t first = 0; first < n; first += chunk) {
    const size_t count = std::min(chunk, n - first);
    float* piece = buffer + first % (2 * chunk);
    if (marks.size() >= 6) cudaStreamWaitEvent(uploads, marks[marks.size() - 4]);
    cudaMemcpyAsync(piece, in + first, 4 * count, cudaMemcpyDefault, uploads);
    cudaStreamWaitEvent(kernels, mark(uploads));
    scale<<<1, 128, 0, kernels>>>(piece, count);
    cudaStreamWaitEvent(downloads, mark(kernels));
    cudaMemcpyAsync(out + first, piece, 4 * count, cudaMemcpyDefault, downloads);
    mark(downloads);
  }
  for (cudaEvent_t event : marks) cudaEventDestroy(event);
}
