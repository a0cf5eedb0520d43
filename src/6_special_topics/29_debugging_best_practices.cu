// Lesson 29: Debugging
//
// A bug on the GPU may crash, give a wrong answer, or give the right one until the day it matters.
// What does each common bug look like, and which tool points at its line?
//
// Build: nvcc -lineinfo -arch=native 29_debugging_best_practices.cu -o debugging_best_practices
// Needs: sm_75

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

#include "../common/lesson.cuh"
#include "29_debugging_best_practices/watch.cuh"

using ladder::ceil_div;
using ladder::DeviceBuffer;
using ladder::Verdict;

// Each exhibit is a function that runs its bug, or with `fixed` its fix, and judges the result.
using Values = std::vector<int>;

constexpr int block_threads = 256;

int blocks_for(const Values& values) {
  return static_cast<int>(ceil_div(values.size(), block_threads));
}
int count_of(const Values& values) { return static_cast<int>(values.size()); }

Verdict result_is(const DeviceBuffer<int>& result, const Values& expected) {
  ladder::finish_kernels();
  return ladder::compare(result.download(), expected);
}

Values doubled(Values values) {
  for (int& value : values) value *= 2;
  return values;
}

// A correct kernel, for the exhibits whose bug is on the host.
__global__ void double_each(int* data, int n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < static_cast<unsigned>(n)) data[i] *= 2;
}

// ---- Out of bounds ------------------------------------------------------------------------------

// Allocations are rounded up, so a short overrun hits padding or a neighbour, and does not fault.
__global__ void number_each(int* out, int n, bool fixed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const bool inside = fixed ? i < n : i <= n;
  if (inside) out[i] = i;
}

Verdict out_of_bounds(const Values& values, bool fixed) {
  Values expected(values.size());
  std::iota(expected.begin(), expected.end(), 0);
  DeviceBuffer<int> out(values.size());
  number_each<<<count_of(values) / block_threads + 1, block_threads>>>(out.data(), count_of(values),
                                                                       fixed);
  return result_is(out, expected);
}

// ---- A misaligned access ------------------------------------------------------------------------

// An int4 must start on 16 bytes. An allocation does, but a pointer into one need not.
__global__ void sum_four(const int* four, int* sum, bool fixed) {
  if (fixed && reinterpret_cast<uintptr_t>(four) % alignof(int4) != 0) {
    *sum = four[0] + four[1] + four[2] + four[3];
  } else {
    const int4 all = *reinterpret_cast<const int4*>(four);
    *sum = all.x + all.y + all.z + all.w;
  }
}

Verdict misaligned(const Values& /*values*/, bool fixed) {
  const Values five{1, -20, 300, -4000, 50000};
  DeviceBuffer<int> in(five), sum(1);
  sum_four<<<1, 1>>>(in.data() + 1, sum.data(), fixed);
  return result_is(sum, {std::accumulate(five.begin() + 1, five.end(), 0)});
}

// ---- Uninitialised memory -----------------------------------------------------------------------

__global__ void accumulate(const int* in, int* totals, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) totals[i] += in[i];
}

// Fresh memory is often zero, so this works until the allocator hands out a used piece.
Verdict uninitialized(const Values& values, bool fixed) {
  DeviceBuffer<int> in(values), totals(values.size());
  if (fixed) CUDA_CHECK(cudaMemset(totals.data(), 0, totals.bytes()));
  accumulate<<<blocks_for(values), block_threads>>>(in.data(), totals.data(), count_of(values));
  return result_is(totals, values);
}

// ---- A race in shared memory --------------------------------------------------------------------

// += is a load, an add and a store. Threads that load the same total overwrite each other's sums.
__global__ void sum_in_one_block(const int* in, int* sum, int n, bool fixed) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  int own = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) own += in[i];
  if (fixed) {
    atomicAdd(&total, own);
  } else {
    total += own;
  }
  __syncthreads();
  if (threadIdx.x == 0) *sum = total;
}

Verdict shared_race(const Values& values, bool fixed) {
  DeviceBuffer<int> in(values), sum(1);
  sum_in_one_block<<<1, block_threads>>>(in.data(), sum.data(), count_of(values), fixed);
  return result_is(sum, {std::accumulate(values.begin(), values.end(), 0)});
}

// ---- A missing barrier, and dynamic shared memory sized in elements -----------------------------

// Each block reverses its part. The first warp reads what the last one writes.
__global__ void reverse_parts(int* data, int n, bool with_barrier) {
  extern __shared__ int tile[];
  const int start = blockIdx.x * blockDim.x, own = threadIdx.x;
  const int length = min(n - start, static_cast<int>(blockDim.x));
  if (own < length) tile[own] = data[start + own];
  if (with_barrier) __syncthreads();
  if (own < length) data[start + own] = tile[length - 1 - own];
}

Verdict reverse_with(const Values& values, size_t shared_bytes, bool with_barrier) {
  const int n = count_of(values);
  Values expected = values;
  for (int start = 0; start < n; start += block_threads) {
    std::reverse(expected.begin() + start, expected.begin() + std::min(n, start + block_threads));
  }
  DeviceBuffer<int> data(values);
  reverse_parts<<<blocks_for(values), block_threads, shared_bytes>>>(data.data(), n, with_barrier);
  return result_is(data, expected);
}

Verdict missing_barrier(const Values& values, bool fixed) {
  return reverse_with(values, block_threads * sizeof(int), /*with_barrier=*/fixed);
}

Verdict shared_size(const Values& values, bool fixed) {
  const size_t shared_bytes = fixed ? block_threads * sizeof(int) : block_threads;
  return reverse_with(values, shared_bytes, /*with_barrier=*/true);
}

// ---- A leak -------------------------------------------------------------------------------------

// Both give the address that they used, so that the caller can ask whether it is still allocated.
bool upload_by_hand(const Values& values, bool cancelled, void*& address) {
  CUDA_CHECK(cudaMalloc(&address, values.size() * sizeof(int)));
  if (cancelled) return false;  // misses the free, as would an exception
  CUDA_CHECK(cudaMemcpy(address, values.data(), values.size() * sizeof(int), cudaMemcpyDefault));
  CUDA_CHECK(cudaFree(address));
  return true;
}

bool upload_with_owner(const Values& values, bool cancelled, void*& address) {
  DeviceBuffer<int> buffer(values.size());
  address = buffer.data();
  if (cancelled) return false;
  buffer.upload(values);
  return true;
}

Verdict leak(const Values& values, bool fixed) {
  void* address = nullptr;
  (fixed ? upload_with_owner : upload_by_hand)(values, /*cancelled=*/true, address);
  cudaPointerAttributes attributes{};
  CUDA_CHECK(cudaPointerGetAttributes(&attributes, address));
  if (attributes.type == cudaMemoryTypeUnregistered) return {};
  CUDA_CHECK(cudaDeviceReset());  // compute-sanitizer lists leaks when the context ends
  return {false, "the buffer is still allocated"};
}

// ---- A launch that is refused -------------------------------------------------------------------

// A block has at most 1024 threads. The launch returns nothing and a sync succeeds: only
// cudaGetLastError, which finish_kernels calls, says that the kernel never ran.
Verdict bad_launch(const Values& values, bool fixed) {
  const int block = fixed ? 1024 : 2048;
  DeviceBuffer<int> data(values);
  double_each<<<ceil_div(count_of(values), block), block>>>(data.data(), count_of(values));
  return result_is(data, doubled(values));
}

// ---- A host pointer in a kernel -----------------------------------------------------------------

void require_separate_memories() {
  ladder::require(!ladder::Gpu().properties.pageableMemoryAccess,
                  "this system lets kernels use any host memory");
}

// Both pointers are int*, so the compiler cannot tell them apart.
Verdict host_pointer(const Values& values, bool fixed) {
  if (!fixed) require_separate_memories();
  Values on_host = values;
  DeviceBuffer<int> on_device(values);
  int* const data = fixed ? on_device.data() : on_host.data();
  double_each<<<blocks_for(values), block_threads>>>(data, count_of(values));
  return result_is(on_device, doubled(values));
}

// ---- Copying an int** ---------------------------------------------------------------------------

__global__ void double_rows(int** rows, int width) {
  for (int i = threadIdx.x; i < width; i += blockDim.x) rows[blockIdx.x][i] *= 2;
}

// Copying a table of pointers copies the addresses, and not the rows that they point to. Each row
// needs a copy of its own, and the table that goes to the GPU must hold the copies' addresses.
Verdict shallow_copy(const Values& values, bool fixed) {
  if (!fixed) require_separate_memories();
  Values top = values, bottom = doubled(values);
  DeviceBuffer<int> gpu_top(top), gpu_bottom(bottom);
  int* const host_rows[] = {top.data(), bottom.data()};
  int* const gpu_rows[] = {gpu_top.data(), gpu_bottom.data()};

  DeviceBuffer<int*> table(2);
  CUDA_CHECK(cudaMemcpy(table.data(), fixed ? gpu_rows : host_rows, table.bytes(),
                        cudaMemcpyHostToDevice));
  double_rows<<<2, block_threads>>>(table.data(), count_of(values));
  const Verdict first = result_is(gpu_top, doubled(top));
  return first.right ? result_is(gpu_bottom, doubled(bottom)) : first;
}

// ---- A parameter by reference -------------------------------------------------------------------

// A reference is an address, here that of a variable on the host's stack. nvcc says nothing.
__global__ void scale_by_reference(int* data, int n, const int& factor) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] *= factor;
}

// A parameter by value is copied to the GPU with the launch.
__global__ void scale_by_value(int* data, int n, int factor) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] *= factor;
}

Verdict by_reference(const Values& values, bool fixed) {
  if (!fixed) require_separate_memories();
  const int factor = 2;
  DeviceBuffer<int> data(values);
  if (fixed) {
    scale_by_value<<<1, block_threads>>>(data.data(), count_of(values), factor);
  } else {
    scale_by_reference<<<1, block_threads>>>(data.data(), count_of(values), factor);
  }
  return result_is(data, doubled(values));
}

// ---- Overrunning the host's buffer --------------------------------------------------------------

// The GPU's array has a spare element, and the host's has not. CUDA knows where its own allocations
// end, but not where a vector does, so the copy succeeds and writes over whatever comes next.
Verdict host_overrun(const Values& values, bool fixed) {
  Values padded = values, result(values.size());
  padded.push_back(0);
  const DeviceBuffer<int> data(padded);
  const size_t bytes = fixed ? result.size() * sizeof(int) : data.bytes();
  CUDA_CHECK(cudaMemcpy(result.data(), data.data(), bytes, cudaMemcpyDeviceToHost));
  return ladder::compare(result, values);
}

// ---- A sticky error -----------------------------------------------------------------------------

// `report` is optional.
__global__ void say_done(int* report, bool fixed) {
  if (fixed && report == nullptr) return;
  *report = 1;
}

// A fault in a kernel ruins the context. Clearing the error does not help: the calls that follow
// return it again, so the message names an innocent cudaMalloc. The only fix is in the kernel.
Verdict sticky_error(const Values& values, bool fixed) {
  say_done<<<1, 1>>>(nullptr, fixed);
  if (fixed) {
    ladder::finish_kernels();
  } else {
    cudaDeviceSynchronize();
    cudaGetLastError();
  }
  DeviceBuffer<int> data(values);
  double_each<<<blocks_for(values), block_threads>>>(data.data(), count_of(values));
  return result_is(data, doubled(values));
}

// ---- A free after the runtime has unloaded ------------------------------------------------------

struct Scratch {
  Scratch() = default;
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  // Most owners drop this result, and the mistake goes unseen. Thrust's throws, and aborts.
  ~Scratch() {
    const cudaError_t error = data ? cudaFree(data) : cudaSuccess;
    if (error == cudaSuccess) return;
    std::printf("cudaFree in a destructor failed (%s)\n", cudaGetErrorName(error));
    std::fflush(stdout);
    std::_Exit(EXIT_FAILURE);
  }

  int* data = nullptr;
};

// It is made before the runtime starts, so it is destroyed after the runtime has shut down.
Scratch global_scratch;

Verdict late_free(const Values& values, bool fixed) {
  Scratch local_scratch;
  Scratch& scratch = fixed ? local_scratch : global_scratch;
  const size_t bytes = values.size() * sizeof(int);
  CUDA_CHECK(cudaMalloc(&scratch.data, bytes));
  CUDA_CHECK(cudaMemcpy(scratch.data, values.data(), bytes, cudaMemcpyDefault));
  double_each<<<blocks_for(values), block_threads>>>(scratch.data, count_of(values));
  ladder::finish_kernels();
  Values result(values.size());
  CUDA_CHECK(cudaMemcpy(result.data(), scratch.data, bytes, cudaMemcpyDefault));
  return ladder::compare(result, doubled(values));
}

// ---- The gallery --------------------------------------------------------------------------------

const std::vector<Exhibit> gallery{
    {"out-of-bounds", out_of_bounds, ""},
    {"misaligned", misaligned, "cudaErrorMisalignedAddress"},
    {"uninitialized", uninitialized, ""},
    {"shared-race", shared_race, ""},
    {"missing-barrier", missing_barrier, ""},
    {"shared-size", shared_size, ""},
    {"leak", leak, "still allocated"},
    {"bad-launch", bad_launch, "cudaErrorInvalid"},  // ...Configuration or ...Value
    {"host-pointer", host_pointer, "cudaErrorIllegalAddress"},
    {"shallow-copy", shallow_copy, "cudaErrorIllegalAddress"},
    {"by-reference", by_reference, "cudaErrorIllegalAddress"},
    {"host-overrun", host_overrun, ""},
    {"sticky-error", sticky_error, "cudaErrorIllegalAddress"},
    {"late-free", late_free, ""},
};

const Exhibit& find_exhibit(const std::string& name) {
  std::string names;
  for (const Exhibit& exhibit : gallery) {
    if (exhibit.name == name) return exhibit;
    names += " " + exhibit.name;
  }
  throw ladder::BadInput("--bug " + name + " is not one of:" + names);
}

Values test_values(size_t count) { return ladder::random_integers(count, /*seed=*/1, -99, 99); }

void check_fixes(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const Values values = test_values(shape.count());
  for (const Exhibit& exhibit : gallery) {
    lesson.check(exhibit.name + ", fixed, at " + shape.text(), exhibit.run(values, /*fixed=*/true));
  }
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Options& options = lesson.options();
  if (options.has("--bug")) {
    const Exhibit& exhibit = find_exhibit(options.text("--bug"));
    if (options.has("--no-bugs")) throw ladder::BadInput("pass --bug or --no-bugs, not both");
    if (options.has("--size")) throw ladder::BadInput("a bug has its own size; leave out --size");
    lesson.gpu();
    constexpr size_t count = 1000;  // few enough for a tool's report to be readable
    lesson.check(exhibit.name + " leaves no trace",
                 exhibit.run(test_values(count), /*fixed=*/false));
    return;
  }

  const Values values = test_values(lesson.size(/*bytes_per_element=*/2 * sizeof(int)).count());
  for (const Exhibit& exhibit : gallery) {
    lesson.section(exhibit.name, [&] {
      lesson.check("the fix gives the right result", exhibit.run(values, /*fixed=*/true));
      watch_bug(lesson, exhibit);
    });
  }
  lesson.section("Every fix",
                 [&] { lesson.check_shapes(check_fixes, {{1}, {3}, {256}, {257}, {1025}}); });
}

int main(int argc, char** argv) {
  // At the longest size, a sum of test values still fits in an int.
  const ladder::Sizes sizes{"the number of values for the fixes", /*quick=*/{1000},
                            /*usual=*/{100'000}, /*full=*/{1 << 22}, /*longest_side=*/1 << 24};
  const ladder::Option bug("--bug", ladder::Option::value,
                           "run one bug in this process, for a tool to find, such as shared-race");
  return ladder::run({__FILE__, sizes, {bug}}, argc, argv, run_lesson);
}
