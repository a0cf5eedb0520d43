// Lesson 01: Hello, CUDA
//
// One call starts the same function on many GPU threads at once.
// How does each thread know which one it is?
//
// Build: nvcc 01_hello_cuda.cu -o hello_cuda

#include <cstdio>
#include <cstdlib>

constexpr int blocks = 3;
constexpr int block_threads = 4;
constexpr int thread_count = blocks * block_threads;

// __device__ puts this array in the GPU's memory. Like any global, it starts as zeros.
__device__ int greetings[thread_count];

// __global__ makes this a kernel: the CPU launches it, and every GPU thread runs all of it.
__global__ void say_hello() {
  // blockIdx is this thread's block, threadIdx its place in that block, blockDim a block's size.
  const unsigned id = blockIdx.x * blockDim.x + threadIdx.x;

  // Blocks run in any order, or all at once, so these lines need not come out sorted.
  printf("Hello from thread %u of block %u: my id is %u\n", threadIdx.x, blockIdx.x, id);
  greetings[id] += 1;
}

// These two are below main, and can wait for a second reading.
void describe_gpu();
void check(cudaError_t error, const char* what);

int main(int argc, char** argv) {
  if (argc > 1) {
    std::fprintf(stderr, "usage: %s (it takes no arguments)\n", argv[0]);
    return 2;
  }
  describe_gpu();

  // The launch configuration stands between <<< and >>>. The CPU does not wait for the kernel.
  say_hello<<<blocks, block_threads>>>();
  check(cudaGetLastError(), "the launch");       // did it start?
  check(cudaDeviceSynchronize(), "the kernel");  // wait: did it finish?

  // The CPU cannot read the GPU's memory, so it fetches a copy. Lesson 03 has more on that.
  int counts[thread_count];
  check(cudaMemcpyFromSymbol(counts, greetings, sizeof(counts)), "the copy");
  for (int id = 0; id < thread_count; ++id) {
    if (counts[id] != 1) {
      std::printf("\nFAIL: id %d said hello %d times\n", id, counts[id]);
      return 1;
    }
  }
  std::printf("\neach of the %d threads said hello once  PASS\n", thread_count);
  return 0;
}

void describe_gpu() {
  cudaDeviceProp gpu;
  check(cudaGetDeviceProperties(&gpu, /*device=*/0), "asking about the GPU");
  std::printf("%s\n", gpu.name);
  std::printf("  compute capability  %d.%d\n", gpu.major, gpu.minor);
  std::printf("  memory              %zu MiB\n", gpu.totalGlobalMem >> 20);
  std::printf("  multiprocessors     %d\n", gpu.multiProcessorCount);
  std::printf("  threads in a warp   %d\n", gpu.warpSize);
  std::printf("  threads in a block  up to %d\n", gpu.maxThreadsPerBlock);
  std::printf("  threads at once     up to %d\n\n",
              gpu.multiProcessorCount * gpu.maxThreadsPerMultiProcessor);
}

// Some errors describe the machine, not a bug. Returns the reason and the fix for those, or null.
const char* why_cuda_cannot_run(cudaError_t error) {
  switch (error) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
      return "no NVIDIA driver suits this toolkit; install one, or use `./ladder run --cpu`";
    case cudaErrorNoDevice:
    case cudaErrorDevicesUnavailable:
      return "no NVIDIA GPU is available; check nvidia-smi, or use `./ladder run --cpu`";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      return "this program holds no code for this GPU; rebuild it with -arch=native";
    case cudaErrorMemoryAllocation:
      return "the GPU is out of memory; close other programs that use it";
    default:
      return nullptr;
  }
}

// Every CUDA call returns a status. Stops the program unless it is success.
void check(cudaError_t error, const char* what) {
  if (error == cudaSuccess) return;
  if (const char* reason = why_cuda_cannot_run(error)) {
    std::fprintf(stderr, "cannot run here: %s (%s)\n", reason, cudaGetErrorName(error));
    std::exit(77);  // test runners read 77 as "skipped"
  }
  std::fprintf(stderr, "error: %s failed: %s\n", what, cudaGetErrorString(error));
  std::exit(1);
}
