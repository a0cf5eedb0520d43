#include <cstddef>
#include <cstdint>

constexpr int block_threads = 256, stages = 4;

__device__ unsigned shared_address(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

// Each phase takes one arrival: that of the thread which starts the copy.
__device__ void init(uint64_t& barrier) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared_address(&barrier)) : "memory");
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// The TMA copies a run of bytes. The barrier's present phase ends when all of them have landed.
__device__ void start_copy(float* to, const float* from, int bytes, uint64_t& landed) {
  asm volatile(
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%3], %2;\n"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
      :
      : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(&landed))
      : "memory");
}

// Waits for a phase of this parity to end. After some seconds it traps, so a bug cannot hang a GPU.
__device__ void wait(uint64_t& barrier, int parity) {
  const long long deadline = clock64() + (1LL << 33);
  for (int ended = 0; !ended;) {
    if (clock64() > deadline) __trap();
    asm volatile(
        "{ .reg .pred ended;\n"
        "  mbarrier.try_wait.parity.shared::cta.b64 ended, [%1], %2;\n"
        "  selp.b32 %0, 1, 0, ended; }"
        : "=r"(ended)
        : "r"(shared_address(&barrier)), "r"(parity)
        : "memory");
  }
}

// A thread takes one column. A stage holds the block's part of one row.
__global__ void sum_squares(const float* matrix, float* sums, int rows, int cols) {
  __shared__ __align__(16) float ring[stages][block_threads];
  __shared__ uint64_t full[stages];
  const int thread = threadIdx.x, left = blockIdx.x * block_threads;
  const int width = min(block_threads, cols - left);

  const auto fetch = [&](int row) {
    if (thread != 0 || row >= rows) return;
    start_copy(ring[row % stages], matrix + size_t(row) * cols + left, width * sizeof(float),
               full[row % stages]);
  };

  if (thread < stages) init(full[thread]);
  __syncthreads();

  float sum = 0;
  for (int row = 0; row < stages; ++row) fetch(row);
  for (int row = 0; row < rows; ++row) {
    wait(full[row % stages], row / stages % 2);
    const float next = thread < width ? ring[row % stages][thread] : 0;
    sum += next * next;
    __syncthreads();  // every thread has left this stage
    fetch(row + stages);
  }
  if (thread < width) sums[left + thread] = sum;
}

void solve(const float* matrix, float* sums, int rows, int cols) {
  const int blocks = (cols + block_threads - 1) / block_threads;
  sum_squares<<<blocks, block_threads>>>(matrix, sums, rows, cols);
}
