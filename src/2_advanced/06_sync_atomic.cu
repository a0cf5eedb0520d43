// Lesson 06: Synchronisation and atomics
//
// A histogram makes a billion updates to only 256 counters.
// How can threads share so few words, lose no update, and still run at the speed of memory?
//
// Build: nvcc -O3 -arch=native 06_sync_atomic.cu -o sync_atomic

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cub/device/device_histogram.cuh>
#include <filesystem>
#include <numeric>
#include <string>
#include <vector>

// libcu++'s atomics refuse to compile for a GPU before sm_60.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
#define HAS_ATOMIC_REF
#include <cuda/atomic>
#endif

#include "../common/lesson.cuh"

using ladder::ceil_div;

// ---- A lost update, and three ways not to lose one ----------------------------------------------

constexpr int demo_blocks = 32;
constexpr int demo_threads = 128;
constexpr int demo_values = demo_blocks * demo_threads;

// Wrong on purpose. This is a load, an add and a store, and threads that load the same value all
// store the same result.
__global__ void count_racily(int* counter) { *counter = *counter + 1; }

// An atomic does all three with nothing in between. It returns the value that it replaced, which is
// different for every thread.
__global__ void count_atomically(int* counter, int* tickets) {
  tickets[blockIdx.x * blockDim.x + threadIdx.x] = atomicAdd(counter, 1);
}

void show_lost_update(ladder::Lesson& lesson) {
  ladder::DeviceBuffer<int> counter(std::vector<int>{0}),
      tickets(std::vector<int>(demo_values, -1));
  const bool ran = lesson.planted_bug("race", [&] {
    count_racily<<<demo_blocks, demo_threads>>>(counter.data());
    ladder::finish_kernels();
  });
  if (ran) {
    const int lost = demo_values - counter.download()[0];
    lesson.print(lost > 0 ? ladder::format("  a plain add lost %d of %d updates", lost, demo_values)
                          : "  a plain add lost no update this time, but it is still a race");
  }

  counter.upload({0});
  count_atomically<<<demo_blocks, demo_threads>>>(counter.data(), tickets.data());
  lesson.check("atomicAdd counts every thread", counter.download()[0] == demo_values);

  std::vector<int> drawn = tickets.download(), one_of_each(demo_values);
  std::sort(drawn.begin(), drawn.end());
  std::iota(one_of_each.begin(), one_of_each.end(), 0);
  lesson.check("no two threads draw the same ticket", ladder::compare(drawn, one_of_each));
}

// There is no atomicMax for float. Compare-and-swap builds any update of one word: it stores only
// if the word is still what we believe, and says what it found. A retry means that another
// thread changed the word first. It takes integers, so __float_as_int passes it the float's bits.
__device__ void atomic_max(float* largest, float value) {
  int believed = __float_as_int(-INFINITY);
  while (value > __int_as_float(believed)) {
    const int found = atomicCAS(reinterpret_cast<int*>(largest), believed, __float_as_int(value));
    if (found == believed) return;
    believed = found;
  }
}

__global__ void find_largest(const float* values, float* largest) {
  atomic_max(largest, values[blockIdx.x * blockDim.x + threadIdx.x]);
}

void show_compare_and_swap(ladder::Lesson& lesson) {
  // Negative floats catch the shortcut of comparing the bits as integers.
  for (const float high : {1.0f, -0.5f}) {
    const std::vector<float> values = ladder::random_reals(demo_values, /*seed=*/1, -1, high);
    ladder::DeviceBuffer<float> in(values), largest(std::vector<float>{-INFINITY});
    find_largest<<<demo_blocks, demo_threads>>>(in.data(), largest.data());
    lesson.check(ladder::format("it finds the largest float between -1 and %g", high),
                 largest.download()[0] == *std::max_element(values.begin(), values.end()));
  }
}

// An update of several words needs a lock. An atomic orders nothing but its own word, so each side
// also needs a fence.
__device__ void acquire(int* lock) {
  constexpr int most_tries = 1 << 24;  // so that a mistake ends in an error, not a frozen GPU
  for (int tries = 0; atomicCAS(lock, 0, 1) != 0; ++tries) {
    if (tries == most_tries) __trap();
  }
  __threadfence();  // nothing below may be read before the lock is ours
}

__device__ void release(int* lock) {
  __threadfence();  // all that we wrote must be visible before the lock is seen to be free
  atomicExch(lock, 0);
}

// Each block adds up its values and inserts the total into a sorted list. `volatile` keeps the list
// out of registers and of L1, which other multiprocessors cannot update.
__global__ void rank_blocks(const int* values, volatile int* list, volatile int* length,
                            int* lock) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, values[blockIdx.x * blockDim.x + threadIdx.x]);
  __syncthreads();

  // Only one thread of a block competes. Before sm_70 a warp's lanes cannot get ahead of each
  // other, so a lane that held the lock would wait for ever for those that spin on it.
  if (threadIdx.x != 0) return;
  acquire(lock);
  int slot = *length;
  *length = slot + 1;
  for (; slot > 0 && list[slot - 1] > total; --slot) list[slot] = list[slot - 1];
  list[slot] = total;
  release(lock);
}

void show_lock(ladder::Lesson& lesson) {
  const std::vector<int> values = ladder::random_integers(demo_values, /*seed=*/2, -1000, 1000);
  std::vector<int> totals(demo_blocks);
  for (int i = 0; i < demo_values; ++i) totals[i / demo_threads] += values[i];
  std::sort(totals.begin(), totals.end());

  ladder::DeviceBuffer<int> in(values), list(std::vector<int>(demo_blocks, INT_MIN));
  ladder::DeviceBuffer<int> length(std::vector<int>{0}), lock(std::vector<int>{0});
  rank_blocks<<<demo_blocks, demo_threads>>>(in.data(), list.data(), length.data(), lock.data());
  lesson.check("blocks keep one list sorted between them",
               ladder::compare(list.download(), totals));
}

// ---- The same in standard C++: atomic_ref, scopes and memory orders -----------------------------

// Each block publishes its total, and the last one to do so turns them all into running totals.
// Nobody waits. An atomic_ref's scope says which threads it is atomic for, and each operation's
// memory order says what else it orders.
__global__ void finish_in_last_block(const int* values, int* totals, unsigned* finished) {
#ifdef HAS_ATOMIC_REF
  using BlockAtomic = cuda::atomic_ref<int, cuda::thread_scope_block>;
  using DeviceAtomic = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  // Relaxed: only this word matters, as with atomicAdd. The barriers order the rest.
  const int value = values[blockIdx.x * blockDim.x + threadIdx.x];
  BlockAtomic(total).fetch_add(value, cuda::memory_order_relaxed);
  __syncthreads();
  if (threadIdx.x != 0) return;

  // Release: whoever sees our count also sees our total. Acquire: we see those counted before.
  totals[blockIdx.x] = total;
  const unsigned earlier = DeviceAtomic(*finished).fetch_add(1, cuda::memory_order_acq_rel);
  if (earlier < gridDim.x - 1) return;
  for (unsigned block = 1; block < gridDim.x; ++block) totals[block] += totals[block - 1];
#endif
}

void show_memory_orders(ladder::Lesson& lesson) {
  lesson.gpu().require_sm(60, "cuda::atomic_ref");
  const std::vector<int> values = ladder::random_integers(demo_values, /*seed=*/4, -1000, 1000);
  std::vector<int> expected(demo_blocks);
  for (int i = 0; i < demo_values; ++i) expected[i / demo_threads] += values[i];
  std::partial_sum(expected.begin(), expected.end(), expected.begin());

  ladder::DeviceBuffer<int> in(values), totals(std::vector<int>(demo_blocks, INT_MIN));
  ladder::DeviceBuffer<unsigned> finished(std::vector<unsigned>{0});
  finish_in_last_block<<<demo_blocks, demo_threads>>>(in.data(), totals.data(), finished.data());
  lesson.check("the last block sees every block's total",
               ladder::compare(totals.download(), expected));
}

// ---- A histogram: how often each byte occurs ----------------------------------------------------

using Count = unsigned long long;  // a file may hold more than 2^32 of one byte

constexpr int bin_count = 256;
constexpr int histogram_threads = 1024;

__device__ size_t thread_index() { return size_t{blockIdx.x} * histogram_threads + threadIdx.x; }
__device__ size_t thread_count() { return size_t{gridDim.x} * histogram_threads; }

// Step 1: every byte is an atomic on global memory, and the whole GPU queues for 256 words.
__global__ void histogram_global(const uint8_t* bytes, size_t n, Count* counts) {
  for (size_t i = thread_index(); i < n; i += thread_count()) {
    atomicAdd(&counts[bytes[i]], Count{1});
  }
}

// Step 2: each block counts privately, so threads compete only with their own block.
__global__ void histogram_private(const uint8_t* bytes, size_t n, Count* counts) {
  __shared__ unsigned bins[256];
  if (threadIdx.x < 256) bins[threadIdx.x] = 0;
  __syncthreads();
  for (size_t i = thread_index(); i < n; i += thread_count()) atomicAdd(&bins[bytes[i]], 1u);
  __syncthreads();
  if (threadIdx.x < 256) atomicAdd(&counts[threadIdx.x], Count{bins[threadIdx.x]});
}

// Step 2's bins, in several copies. Thread t counts in copy t % copies. With 32 copies, lane k
// touches only bank k, so that whatever the bytes are, no lane waits for another.
template <int copies>
struct PrivateBins {
  unsigned bins[bin_count * copies];

  __device__ void clear() {
    for (int i = threadIdx.x; i < bin_count * copies; i += histogram_threads) bins[i] = 0;
    __syncthreads();
  }

  // Still an atomic, because the block's warps share each copy.
  __device__ void count(unsigned byte) {
    atomicAdd(&bins[byte * copies + threadIdx.x % copies], 1u);
  }

  __device__ void count_sixteen(uint4 chunk) {
    const unsigned words[] = {chunk.x, chunk.y, chunk.z, chunk.w};
#pragma unroll
    for (int i = 0; i < 16; ++i) count(words[i / 4] >> (i % 4 * 8) & 0xff);
  }

  // One global atomic for each bin. Lanes start at different copies to stay in different banks.
  __device__ void add_to(Count* counts) {
    __syncthreads();
    const unsigned bin = threadIdx.x;
    if (bin >= bin_count) return;
    unsigned total = 0;
    for (int i = 0; i < copies; ++i) total += bins[bin * copies + (bin + i) % copies];
    atomicAdd(&counts[bin], Count{total});
  }
};

// Steps 3 to 5 load a chunk of 16 bytes at once, as cudaMalloc's alignment allows. Step 4 gives
// each lane its own copy of the bins. Step 5 starts several loads before it waits for the first.
// __launch_bounds__ tells the compiler to use few enough registers for a block this large.
template <int copies, int loads_in_flight>
__global__ void __launch_bounds__(histogram_threads)
    histogram_wide(const uint8_t* bytes, size_t n, Count* counts) {
  __shared__ PrivateBins<copies> bins;
  bins.clear();

  const uint4* chunks = reinterpret_cast<const uint4*>(bytes);
  const size_t chunk_count = n / sizeof(uint4), stride = thread_count();
  size_t i = thread_index();
  for (; i + (loads_in_flight - 1) * stride < chunk_count; i += loads_in_flight * stride) {
    uint4 loaded[loads_in_flight];
#pragma unroll
    for (int k = 0; k < loads_in_flight; ++k) loaded[k] = chunks[i + k * stride];
#pragma unroll
    for (int k = 0; k < loads_in_flight; ++k) bins.count_sixteen(loaded[k]);
  }
  // What is left: less than a round of chunks, and then less than a chunk of bytes.
  for (; i < chunk_count; i += stride) bins.count_sixteen(chunks[i]);
  const size_t tail_byte = chunk_count * sizeof(uint4) + thread_index();
  if (tail_byte < n) bins.count(bytes[tail_byte]);

  bins.add_to(counts);
}

// Each block pays to clear and merge its bins, so launch only as many as the GPU holds at once,
// unless that would give a block more bytes than its 32-bit bins can count.
unsigned histogram_blocks(const ladder::Gpu& gpu, size_t n) {
  const size_t resident =
      gpu.multiprocessors() * (gpu.properties.maxThreadsPerMultiProcessor / histogram_threads);
  return static_cast<unsigned>(std::max(resident, ceil_div(n, INT_MAX)));
}

// CUB is fastest with 32-bit counts and offsets, so it gets those.
void cub_baseline(ladder::Experiment& histogram, const ladder::DeviceBuffer<uint8_t>& in,
                  const std::vector<Count>& expected) {
  ladder::DeviceBuffer<unsigned> counts(bin_count);
  ladder::DeviceBuffer<char> workspace(0);
  size_t workspace_bytes = 0;
  const auto call_cub = [&] {
    CUDA_CHECK(cub::DeviceHistogram::HistogramEven(workspace.data(), workspace_bytes, in.data(),
                                                   counts.data(), bin_count + 1, 0, bin_count,
                                                   static_cast<int>(in.size())));
  };
  const auto count_with_cub = [&] {
    ladder::require(in.size() <= INT_MAX, "32-bit offsets end at 2 GiB");
    if (workspace.size() == 0) {  // the first run, which is not timed
      call_cub();                 // with no workspace, CUB only says how much it needs
      workspace = ladder::DeviceBuffer<char>(workspace_bytes);
    }
    call_cub();
  };
  histogram.baseline("cub::DeviceHistogram", count_with_cub, ladder::expect(counts, expected));
}

// Returns the counts that the last step made.
std::vector<Count> compare_histograms(ladder::Lesson& lesson, const std::string& name,
                                      const std::string& size, const std::vector<uint8_t>& bytes) {
  const size_t n = bytes.size();
  std::vector<Count> expected(bin_count);
  for (const uint8_t byte : bytes) ++expected[byte];
  ladder::DeviceBuffer<uint8_t> in(bytes);
  ladder::DeviceBuffer<Count> counts(bin_count);

  auto histogram = lesson.experiment(name, size + ", 256 bins", ladder::Work::bytes(n),
                                     ladder::expect(counts, expected));
  cub_baseline(histogram, in, expected);

  const unsigned blocks = histogram_blocks(lesson.gpu(), n);
  const auto count_with = [&](void (*kernel)(const uint8_t*, size_t, Count*)) {
    // Async: it joins the GPU's queue as a launch does. Lesson 07 has more on that.
    CUDA_CHECK(cudaMemsetAsync(counts.data(), 0, counts.bytes()));
    kernel<<<blocks, histogram_threads>>>(in.data(), n, counts.data());
  };
  histogram.step("global atomics", [&] {
    ladder::require(n <= size_t{1} << 30, "too slow beyond 1 GiB");
    count_with(histogram_global);
  });
  histogram.step("private bins", [&] { count_with(histogram_private); });
  histogram.step("16-byte loads", [&] { count_with(histogram_wide<1, 1>); });
  histogram.step("a copy for each lane", [&] { count_with(histogram_wide<32, 1>); });
  histogram.step("four loads in flight", [&] { count_with(histogram_wide<32, 4>); });
  return counts.download();
}

void count_random_bytes(ladder::Lesson& lesson, const ladder::Shape& shape) {
  compare_histograms(lesson, "histogram", shape.text() + " random bytes",
                     ladder::random_integers<uint8_t>(shape.count(), /*seed=*/3, 0, 255));
}

// The worst case for atomics. It is kept small, because step 1 counts it one byte at a time.
void count_equal_bytes(ladder::Lesson& lesson, const ladder::Shape& largest) {
  const ladder::Shape shape{std::min(largest.count(), size_t{1} << 26)};
  compare_histograms(lesson, "histogram_equal", shape.text() + " equal bytes",
                     std::vector<uint8_t>(shape.count(), 0xa7));
}

void print_commonest(ladder::Lesson& lesson, std::vector<Count> counts, size_t n) {
  constexpr int most_rows = 8;
  lesson.print(n == 0 ? "\nThe file is empty." : "\nThe commonest bytes");
  for (int row = 0; row < most_rows; ++row) {
    const auto top = std::max_element(counts.begin(), counts.end());
    if (*top == 0) return;
    const int byte = static_cast<int>(top - counts.begin());
    lesson.print(ladder::format("  0x%02x %c %12llu %6.2f%%", byte,
                                byte >= ' ' && byte <= '~' ? byte : ' ', *top, 100.0 * *top / n));
    *top = 0;
  }
}

void count_file(ladder::Lesson& lesson, const std::string& path) {
  if (lesson.options().has("--size")) throw ladder::BadInput("pass --input or --size, not both");
  std::error_code length_unknown;  // a pipe's length is known only once it is read
  if (const auto length = std::filesystem::file_size(path, length_unknown); !length_unknown) {
    lesson.require_memory(length, path);
  }
  const std::vector<uint8_t> bytes =
      ladder::read_file(path, length_unknown ? size_t{1} << 30 : SIZE_MAX);
  lesson.require_memory(bytes.size(), path);
  const std::string size = ladder::format("%zu bytes", bytes.size());
  print_commonest(lesson, compare_histograms(lesson, "histogram_file", size, bytes), bytes.size());
}

void run_lesson(ladder::Lesson& lesson) {
  if (lesson.options().has("--input")) return count_file(lesson, lesson.options().text("--input"));
  const ladder::LongestLaunch global_atomics{/*h100_ms=*/49};
  const ladder::Shape shape = lesson.size(/*bytes_per_element=*/1, global_atomics);

  lesson.section("One counter, many threads", [&] { show_lost_update(lesson); });
  lesson.section("A compare-and-swap loop", [&] { show_compare_and_swap(lesson); });
  lesson.section("A lock", [&] { show_lock(lesson); });
  lesson.section("Scopes and memory orders", [&] { show_memory_orders(lesson); });

  count_random_bytes(lesson, shape);
  lesson.check_shapes(count_random_bytes, {{0}, {1}, {15}, {257}, {1023}});
  count_equal_bytes(lesson, shape);
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the number of bytes", /*quick=*/{1 << 17}, /*usual=*/{1 << 28},
                            /*full=*/{1 << 30}, /*longest_side=*/size_t{1} << 40};
  const ladder::Option input{"--input", ladder::Option::input_file, "count this file's bytes"};
  return ladder::run({__FILE__, sizes, {input}}, argc, argv, run_lesson);
}
