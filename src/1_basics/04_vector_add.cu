// Lesson 04: Vector addition
//
// c[i] = a[i] + b[i] moves twelve bytes for each addition, so memory sets its speed.
// Can it move them as fast as a plain copy does?
//
// Build: nvcc 04_vector_add.cu -o vector_add

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

// ---- Six ways to add ----------------------------------------------------------------------------

// The cast comes first: blockIdx.x * blockDim.x alone is a 32-bit product, and can wrap.
__device__ size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

// Step 1: a thread for each element. Threads run in warps of 32, and a warp's 32 neighbouring
// floats are fetched together: the access is coalesced.
__global__ void add_basic(const float* a, const float* b, float* c, size_t n) {
  const size_t i = thread_index();
  if (i < n) c[i] = a[i] + b[i];
}

// Step 2, a step back: the same work, but each thread of a warp is in another 32nd of the array.
__global__ void add_scattered(const float* a, const float* b, float* c, size_t n) {
  const size_t part_length = (n + 31) / 32, part = thread_index() % 32, place = thread_index() / 32;
  const size_t i = part * part_length + place;
  if (place < part_length && i < n) c[i] = a[i] + b[i];
}

// Step 3: the whole grid strides along the array, so a grid of any size is right.
__global__ void add_grid_stride(const float* a, const float* b, float* c, size_t n) {
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  for (size_t i = thread_index(); i < n; i += stride) c[i] = a[i] + b[i];
}

// Step 4: __ldg loads through the read-only cache, which is safe if no thread writes that data.
__global__ void add_read_only(const float* a, const float* b, float* c, size_t n) {
  const size_t i = thread_index();
  if (i < n) c[i] = __ldg(a + i) + __ldg(b + i);
}

constexpr int unroll = 4;

// Step 5: a thread asks for all its inputs before it stores a sum, so it waits for memory once, not
// four times. Its elements are a block apart, which keeps each access coalesced.
// `#pragma unroll` writes a loop out in full, so that x and y can live in registers.
__global__ void add_unrolled(const float* a, const float* b, float* c, size_t n) {
  const size_t first = size_t{blockIdx.x} * blockDim.x * unroll + threadIdx.x;
  float x[unroll], y[unroll];
#pragma unroll
  for (int k = 0; k < unroll; ++k) {
    const size_t i = first + k * blockDim.x;
    x[k] = i < n ? a[i] : 0;
    y[k] = i < n ? b[i] : 0;
  }
#pragma unroll
  for (int k = 0; k < unroll; ++k) {
    const size_t i = first + k * blockDim.x;
    if (i < n) c[i] = x[k] + y[k];
  }
}

// Step 6: one instruction moves four floats, but only at an address that is a multiple of 16. The
// `head` floats before the first such address, and the tail after the last float4, go one by one.
__global__ void add_float4(const float* a, const float* b, float* c, size_t n, size_t head) {
  const size_t i = thread_index(), quads = (n - head) / 4, tail = head + 4 * quads;
  if (i < quads) {
    const float4 x = reinterpret_cast<const float4*>(a + head)[i];
    const float4 y = reinterpret_cast<const float4*>(b + head)[i];
    reinterpret_cast<float4*>(c + head)[i] =
        make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
  }
  if (i < head) c[i] = a[i] + b[i];
  if (tail + i < n) c[tail + i] = a[tail + i] + b[tail + i];
}

// ---- Their launches -----------------------------------------------------------------------------

constexpr unsigned block_threads = 256;

unsigned blocks_for(size_t n, size_t per_block = block_threads) {
  return static_cast<unsigned>((n + per_block - 1) / per_block);
}

size_t floats_to_boundary(const float* address) {
  return (16 - reinterpret_cast<uintptr_t>(address) % 16) % 16 / sizeof(float);
}

struct Vectors {
  const float *a, *b;
  float* c;
  size_t n;
};

void launch_basic(Vectors v) { add_basic<<<blocks_for(v.n), block_threads>>>(v.a, v.b, v.c, v.n); }

void launch_scattered(Vectors v) {
  add_scattered<<<blocks_for(v.n), block_threads>>>(v.a, v.b, v.c, v.n);
}

void launch_read_only(Vectors v) {
  add_read_only<<<blocks_for(v.n), block_threads>>>(v.a, v.b, v.c, v.n);
}

void launch_unrolled(Vectors v) {
  add_unrolled<<<blocks_for(v.n, unroll * block_threads), block_threads>>>(v.a, v.b, v.c, v.n);
}

void launch_float4(Vectors v) {
  const size_t head = floats_to_boundary(v.c);
  if (floats_to_boundary(v.a) == head && floats_to_boundary(v.b) == head) {
    add_float4<<<blocks_for(v.n, 4 * block_threads), block_threads>>>(v.a, v.b, v.c, v.n,
                                                                      std::min(head, v.n));
  } else {
    launch_basic(v);  // no head can align all three
  }
}

using Launch = std::function<void(Vectors)>;

Launch grid_stride(unsigned grid, unsigned block) {
  return [=](Vectors v) { add_grid_stride<<<grid, block>>>(v.a, v.b, v.c, v.n); };
}

struct Step {
  std::string name;
  Launch launch;
};

std::vector<Step> six_steps(unsigned multiprocessors) {
  return {{"basic", launch_basic},
          {"scattered", launch_scattered},
          {"grid-stride", grid_stride(32 * multiprocessors, block_threads)},
          {"__ldg", launch_read_only},
          {"unrolled", launch_unrolled},
          {"float4", launch_float4}};
}

// The grid-stride kernel again, from far too few threads to one for each element.
std::vector<Step> configurations(unsigned multiprocessors, size_t n) {
  const auto with = [](unsigned grid, unsigned block) {
    const std::string name = std::to_string(grid) + " blocks of " + std::to_string(block);
    return Step{name, grid_stride(grid, block)};
  };
  return {with(multiprocessors, 32),      with(multiprocessors, 256),
          with(8 * multiprocessors, 256), with(blocks_for(n, 32), 32),
          with(blocks_for(n, 256), 256),  with(blocks_for(n, 1024), 1024)};
}

// ---- Lesson 03's error check and owner ----------------------------------------------------------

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

void check_cuda(cudaError_t error, const char* call, const char* file, int line) {
  if (error == cudaSuccess) return;
  if (const char* reason = why_cuda_cannot_run(error)) {
    std::fprintf(stderr, "cannot run here: %s (%s)\n", reason, cudaGetErrorName(error));
    std::exit(77);
  }
  std::fprintf(stderr, "%s:%d: %s failed: %s\n", file, line, call, cudaGetErrorString(error));
  if (error == cudaErrorLaunchTimeout) {
    std::fprintf(stderr, "a GPU that drives a display stops long kernels; pass a smaller --size\n");
  }
  std::exit(1);
}

#define CUDA_CHECK(call) check_cuda((call), #call, __FILE__, __LINE__)

void finish_kernels() {
  CUDA_CHECK(cudaGetLastError());       // was the launch accepted?
  CUDA_CHECK(cudaDeviceSynchronize());  // did the kernel reach its end?
}

struct DeviceFloats {
  explicit DeviceFloats(size_t n) { CUDA_CHECK(cudaMalloc(&data, n * sizeof(float))); }
  ~DeviceFloats() { cudaFree(data); }
  DeviceFloats(const DeviceFloats&) = delete;
  DeviceFloats& operator=(const DeviceFloats&) = delete;

  float* data = nullptr;
};

void upload(float* device, const std::vector<float>& host) {
  CUDA_CHECK(cudaMemcpy(device, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice));
}

void download(std::vector<float>& host, const float* device) {
  CUDA_CHECK(cudaMemcpy(host.data(), device, host.size() * sizeof(float), cudaMemcpyDeviceToHost));
}

// ---- Proving a result ---------------------------------------------------------------------------

struct Problem {
  // Seeded values in [-1, 1). All ones would hide a wrong index.
  explicit Problem(size_t n) : n(n), a(n), b(n), sum(n), result(n) {
    uint64_t state = 1;
    const auto next_random = [&state] {
      state = state * 6364136223846793005u + 1442695040888963407u;
      return static_cast<float>(state >> 40) / (1 << 23) - 1;
    };
    for (size_t i = 0; i < n; ++i) {
      const float x = next_random(), y = next_random();
      a[i] = x;
      b[i] = y;
      sum[i] = x + y;
    }
  }

  size_t n;
  std::vector<float> a, b, sum, result;
};

// One addition rounds alike on the CPU and the GPU, so the very bits must match.
void verify(const std::string& name, const std::vector<float>& got,
            const std::vector<float>& expected) {
  if (std::memcmp(got.data(), expected.data(), got.size() * sizeof(float)) == 0) return;
  size_t i = 0;
  while (i + 1 < got.size() && got[i] == expected[i]) ++i;
  std::printf("  %s  FAIL: index %zu of %zu is %.9g, expected %.9g\n", name.c_str(), i, got.size(),
              got[i], expected[i]);
  std::exit(1);
}

// Fills the output with NaNs, or a kernel that writes nothing would pass on an earlier answer.
void poison(float* c, size_t n) { CUDA_CHECK(cudaMemset(c, 0xff, n * sizeof(float))); }

void prove(const Step& step, Vectors v, Problem& problem, const std::vector<float>& expected) {
  poison(v.c, v.n);
  step.launch(v);
  finish_kernels();
  download(problem.result, v.c);
  verify(step.name, problem.result, expected);
}

// cudaMalloc aligns what it returns, so only an offset into it can put float4 to the test.
void prove_awkward_cases(const std::vector<Step>& steps) {
  const auto prove_all = [&](size_t n, size_t in_offset, size_t out_offset) {
    Problem problem(n);
    const DeviceFloats a(in_offset + n), b(in_offset + n), c(out_offset + n);
    upload(a.data + in_offset, problem.a);
    upload(b.data + in_offset, problem.b);
    const Vectors v{a.data + in_offset, b.data + in_offset, c.data + out_offset, n};
    for (const Step& step : steps) prove(step, v, problem, problem.sum);
  };
  std::printf("\nAwkward sizes: aligned, at an odd offset, and at unequal offsets\n");
  for (const size_t n : {1, 3, 257, 1023, 4102}) {
    prove_all(n, 0, 0);
    prove_all(n, 1, 1);
    prove_all(n, 3, 2);
    std::printf("  n = %-18zu  PASS\n", n);
  }
}

// ---- Timing -------------------------------------------------------------------------------------

// By the CPU's clock. Without the wait, this would time only the asking, not the work.
double host_ms(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  finish_kernels();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

// By the GPU's clock: an event joins the queue of work, and is stamped when the GPU reaches it.
// Returns the median of `runs`, which one slow run cannot move.
double gpu_ms(const std::function<void()>& work, int runs) {
  std::vector<cudaEvent_t> marks(runs + 1);
  for (cudaEvent_t& mark : marks) CUDA_CHECK(cudaEventCreate(&mark));
  work();  // a warm-up, off the clock
  CUDA_CHECK(cudaEventRecord(marks[0]));
  for (int run = 0; run < runs; ++run) {
    work();
    CUDA_CHECK(cudaEventRecord(marks[run + 1]));
  }
  finish_kernels();

  std::vector<float> times(runs);
  for (int run = 0; run < runs; ++run) {
    CUDA_CHECK(cudaEventElapsedTime(&times[run], marks[run], marks[run + 1]));
  }
  for (cudaEvent_t mark : marks) CUDA_CHECK(cudaEventDestroy(mark));
  std::sort(times.begin(), times.end());
  return times[runs / 2];
}

// A device whose events say that real work took 0 ms keeps no time. The simulator is one.
bool device_keeps_time() {
  const size_t n = 1 << 18;
  const DeviceFloats scratch(n);
  return gpu_ms([&] { poison(scratch.data, n); }, /*runs=*/3) > 0;
}

// ---- The whole job, from the CPU's memory and back ----------------------------------------------

struct Phases {
  double upload, kernel, download;
  double total() const { return upload + kernel + download; }
};

Phases add_end_to_end(Problem& problem) {
  const size_t n = problem.n;
  const DeviceFloats a(n), b(n), c(n);
  poison(c.data, n);
  finish_kernels();

  Phases ms;
  ms.upload = host_ms([&] {
    upload(a.data, problem.a);
    upload(b.data, problem.b);
  });
  ms.kernel =
      host_ms([&] { add_basic<<<blocks_for(n), block_threads>>>(a.data, b.data, c.data, n); });
  ms.download = host_ms([&] { download(problem.result, c.data); });
  verify("end to end", problem.result, problem.sum);
  return ms;
}

// The first launch of a kernel also loads its code, and may have to compile it for this GPU.
void compare_first_and_second_run(Problem& problem, double start_up_ms, bool timed) {
  const Phases first = add_end_to_end(problem);
  const Phases second = add_end_to_end(problem);
  std::printf("\nEnd to end, twice  PASS\n");
  if (!timed) return;
  std::printf("  %-22s %10s %10s\n", "ms", "first", "second");
  std::printf("  %-22s %10.3f %10s\n", "starting CUDA", start_up_ms, "-");
  std::printf("  %-22s %10.3f %10.3f\n", "upload", first.upload, second.upload);
  std::printf("  %-22s %10.3f %10.3f\n", "kernel", first.kernel, second.kernel);
  std::printf("  %-22s %10.3f %10.3f\n", "download", first.download, second.download);
  std::printf("  the kernel is %.1f%% of the second run\n", 100 * second.kernel / second.total());
}

// ---- The kernel alone, beside a copy ------------------------------------------------------------

void compare_kernels(Problem& problem, unsigned multiprocessors, bool timed) {
  const size_t n = problem.n;
  const DeviceFloats a(n), b(n), c(n);
  upload(a.data, problem.a);
  upload(b.data, problem.b);
  const Vectors vectors{a.data, b.data, c.data, n};

  const auto heading = [&](const char* title) {
    std::printf("\n%-24s", title);
    if (timed) std::printf(" %10s %10s %8s", "ms", "GB/s", "of copy");
    std::printf("\n");
  };

  // Proves a step, times it and prints its row. Returns its GB/s. The first row is the copy's.
  double copy_rate = 0;
  const auto row = [&](const Step& step, int arrays_moved, const std::vector<float>& expected) {
    prove(step, vectors, problem, expected);
    std::printf("  %-22s", step.name.c_str());
    double rate = 0;
    if (timed) {
      const double ms = gpu_ms([&] { step.launch(vectors); }, /*runs=*/21);
      rate = arrays_moved * n * sizeof(float) / (ms * 1e6);
      if (copy_rate == 0) copy_rate = rate;
      std::printf(" %10.4f %10.1f %7.1f%%", ms, rate, 100 * rate / copy_rate);
    }
    std::printf("  PASS\n");
    return rate;
  };

  heading("Steps");
  const auto copy = [](Vectors v) {
    CUDA_CHECK(cudaMemcpy(v.c, v.a, v.n * sizeof(float), cudaMemcpyDeviceToDevice));
  };
  row({"device copy", copy}, /*arrays_moved=*/2, problem.a);

  std::string best;
  double best_rate = 0;
  for (const Step& step : six_steps(multiprocessors)) {
    const double rate = row(step, /*arrays_moved=*/3, problem.sum);
    if (rate > best_rate) {
      best = step.name;
      best_rate = rate;
    }
  }
  if (timed) {
    std::printf("  best: %s, at %.1f%% of a device copy's bandwidth\n", best.c_str(),
                100 * best_rate / copy_rate);
  }

  heading("Launch configurations");
  for (const Step& step : configurations(multiprocessors, n)) {
    row(step, /*arrays_moved=*/3, problem.sum);
  }
}

// ---- Choosing a size ----------------------------------------------------------------------------

// How many elements fit, with a fifth left spare. The host holds four arrays, and the GPU three.
size_t host_limit() {
  const size_t bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGE_SIZE);
  return bytes / 5 * 4 / (4 * sizeof(float));
}

// The host's memory that is free, or that Linux would free on demand.
size_t available_bytes() {
  std::ifstream meminfo("/proc/meminfo");
  size_t kibibytes = 0;
  for (std::string word; meminfo >> word;) {
    if (word == "MemAvailable:") meminfo >> kibibytes;
  }
  return kibibytes * 1024;
}

size_t gpu_limit(const cudaDeviceProp& gpu) {
  size_t free_bytes = 0, total_bytes = 0;
  CUDA_CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
  // An integrated GPU shares the host's memory, where CUDA counts cached files as used.
  if (gpu.integrated) free_bytes = std::max(free_bytes, available_bytes());
  return free_bytes / 5 * 4 / (3 * sizeof(float));
}

void refuse_beyond(double n, size_t limit, const char* place) {
  if (n <= static_cast<double>(limit)) return;
  std::fprintf(stderr, "error: --size is too large: %s has room for %zu elements\n", place, limit);
  std::exit(2);
}

// Reads "--size 1000" or "--size 2^20". Returns 0 if there are no arguments.
size_t size_asked_for(int argc, char** argv) {
  if (argc == 1) return 0;
  if (argc != 3 || std::strcmp(argv[1], "--size") != 0) {
    std::fprintf(stderr, "usage: %s [--size N]\n", argv[0]);
    std::exit(2);
  }
  const bool is_power = std::strncmp(argv[2], "2^", 2) == 0;
  const char* digits = argv[2] + (is_power ? 2 : 0);
  const double number = std::strtod(digits, nullptr);  // a double cannot wrap round to a small size
  if (digits[std::strspn(digits, "0123456789")] != '\0' || number < 1) {
    std::fprintf(stderr, "error: --size %s is not a positive whole number; try 1000 or 2^20\n",
                 argv[2]);
    std::exit(2);
  }
  const double n = is_power ? std::exp2(number) : number;
  refuse_beyond(n, host_limit(), "the host's memory");
  return static_cast<size_t>(n);
}

// Far more than any cache holds, except on the very smallest devices. A small GPU gets less to do.
size_t default_size(const cudaDeviceProp& gpu) {
  constexpr size_t most_per_multiprocessor = 1 << 21;
  const size_t multiprocessors = gpu.multiProcessorCount;
  const size_t limit =
      std::min({host_limit(), gpu_limit(gpu), most_per_multiprocessor * multiprocessors});
  size_t n = multiprocessors > 2 ? 1 << 26 : 1 << 17;
  while (n > limit && n > 1) n /= 2;
  return n;
}

int main(int argc, char** argv) {
  const size_t asked = size_asked_for(argc, argv);

  // The first call that needs the GPU sets CUDA up. Freeing null is such a call, and does no more.
  const double start_up_ms = host_ms([] { CUDA_CHECK(cudaFree(nullptr)); });
  cudaDeviceProp gpu;
  CUDA_CHECK(cudaGetDeviceProperties(&gpu, /*device=*/0));
  refuse_beyond(static_cast<double>(asked), gpu_limit(gpu), "the GPU's memory");

  const size_t n = asked > 0 ? asked : default_size(gpu);
  const bool timed = device_keeps_time();
  const bool cached = 2 * n * sizeof(float) < 1.5 * gpu.l2CacheSize;
  std::printf("%zu floats on %s\n", n, gpu.name);
  if (!timed) std::printf("this device keeps no time: results are verified only\n");
  if (timed && cached)
    std::printf("cached: the data fits in L2, so these are not memory's rates\n");

  Problem problem(n);
  compare_first_and_second_run(problem, start_up_ms, timed);
  compare_kernels(problem, gpu.multiProcessorCount, timed);
  prove_awkward_cases(six_steps(gpu.multiProcessorCount));
  return 0;
}
