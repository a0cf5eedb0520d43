// Lesson 12: Profiling
//
// A kernel takes a tenth of a millisecond. Is that number true, is it good, and if it is not good,
// what holds the kernel back?
//
// Build: nvcc -O3 -arch=native 12_profiling_debug.cu -o profiling_debug

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "../common/lesson.cuh"
#include "12_profiling_debug/roofline.hpp"

using ladder::ceil_div;
using ladder::format;

constexpr int block_threads = 256;

__device__ size_t thread_index() { return size_t{blockIdx.x} * block_threads + threadIdx.x; }
unsigned blocks_for(size_t thread_count) { return ceil_div(thread_count, block_threads); }

// Names a stretch of the host's time on a profiler's timeline. With no profiler attached it costs
// next to nothing, so ranges can stay in finished code.
struct NvtxRange {
  explicit NvtxRange(const char* name) { nvtxRangePushA(name); }
  NvtxRange(const NvtxRange&) = delete;
  ~NvtxRange() { nvtxRangePop(); }
};

// ---- Is the number true? Clocks, warm-up and caches ---------------------------------------------

__global__ void saxpy(float a, const float* x, const float* y, float* out, size_t n) {
  const size_t i = thread_index();
  if (i < n) out[i] = a * x[i] + y[i];
}

struct SaxpyProblem {
  static constexpr float a = 1.5f;

  explicit SaxpyProblem(size_t n) : x(n), y(n), out(n), expected(n) {
    const std::vector<float> xs = ladder::random_reals(n, /*seed=*/1);
    const std::vector<float> ys = ladder::random_reals(n, /*seed=*/2);
    for (size_t i = 0; i < n; ++i) expected[i] = static_cast<float>(double{a} * xs[i] + ys[i]);
    x.upload(xs);
    y.upload(ys);
  }

  void launch() {
    saxpy<<<blocks_for(x.size()), block_threads>>>(a, x.data(), y.data(), out.data(), x.size());
  }
  ladder::Check check() { return ladder::expect(out, expected, ladder::sum_tolerance(2)); }

  // Count what the problem demands, not what a kernel happens to do.
  double flops() const { return 2.0 * x.size(); }   // a multiplication and an addition
  double bytes() const { return 3.0 * x.bytes(); }  // two reads and a write

  ladder::DeviceBuffer<float> x, y, out;
  std::vector<float> expected;
};

struct Readings {
  double host_after_launch_ms, host_after_sync_ms, events_ms;
};

// One launch, seen by every clock at once.
Readings read_clocks(SaxpyProblem& problem) {
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;
  const ladder::Event start, stop;
  ladder::finish_kernels();  // or earlier work would be on the host's clock too

  const Clock::time_point began = Clock::now();
  CUDA_CHECK(cudaEventRecord(start));
  problem.launch();
  CUDA_CHECK(cudaEventRecord(stop));
  const Clock::time_point queued = Clock::now();  // the kernel may not even have started
  CUDA_CHECK(cudaEventSynchronize(stop));
  const Clock::time_point finished = Clock::now();

  return {Milliseconds(queued - began).count(), Milliseconds(finished - began).count(),
          ladder::elapsed_ms(start, stop)};
}

// This must be the program's first use of saxpy: CUDA loads a kernel when it is first launched.
void compare_clocks(ladder::Lesson& lesson, size_t n) {
  const NvtxRange range("clocks");
  SaxpyProblem problem(n);
  const ladder::Check check = problem.check();
  check.poison();

  if (lesson.timed()) {
    lesson.print(format("  %-10s %16s %16s %16s", "ms", "host, no sync", "host, synced", "events"));
  }
  for (int launch = 1; launch <= 4; ++launch) {
    const Readings readings = read_clocks(problem);
    if (!lesson.timed()) continue;
    lesson.print(format("  launch %-3d %16.4f %16.4f %16.4f", launch, readings.host_after_launch_ms,
                        readings.host_after_sync_ms, readings.events_ms));
  }
  lesson.check("the kernel on the clock gave the right answer", check.verify());
}

// Repeating a small problem times the L2 cache, where the last run left the data.
void compare_cache_states(ladder::Lesson& lesson, size_t most_elements) {
  const NvtxRange range("cache");
  const size_t l2_bytes = lesson.gpu().properties.l2CacheSize;
  SaxpyProblem problem(std::min(most_elements, l2_bytes / 2 / (3 * sizeof(float))));
  ladder::DeviceBuffer<char> filler(2 * l2_bytes);

  auto cache = lesson.experiment("cache_state", format("%zu f32", problem.x.size()),
                                 ladder::Work::bytes(problem.bytes()), problem.check());
  cache.before_each_run = [&] { CUDA_CHECK(cudaMemsetAsync(filler.data(), 0, filler.bytes())); };
  cache.step("L2 flushed before each run", [&] { problem.launch(); });
  cache.before_each_run = nullptr;
  cache.step("L2 left warm", [&] { problem.launch(); });
}

// ---- Is it good? The two ceilings ---------------------------------------------------------------

constexpr int fma_chains = 8;  // independent, so that no instruction waits for the one before

// Nothing but fused multiply-adds. The operands are arguments and the result is stored, or the
// compiler would delete the work.
__global__ void fma_only(float* out, float multiplier, float addend, int rounds) {
  float values[fma_chains];
  for (int chain = 0; chain < fma_chains; ++chain) values[chain] = threadIdx.x + chain;
#pragma unroll 32
  for (int round = 0; round < rounds; ++round) {
    for (float& value : values) value = value * multiplier + addend;
  }
  float sum = 0;
  for (const float value : values) sum += value;
  out[thread_index()] = sum;
}

// An amount of work a second, if the step was timed.
std::optional<double> rate(double amount, const std::optional<ladder::Timing>& timing) {
  if (!timing) return std::nullopt;
  return amount / (timing->median_ms / 1e3);
}

std::optional<double> measure_flops_per_second(ladder::Lesson& lesson) {
  const int rounds = lesson.quick() ? 64 : 4096;
  const int blocks = 32 * lesson.gpu().multiprocessors();
  ladder::DeviceBuffer<float> out(size_t{block_threads} * blocks);

  // With both operands 1 a chain counts its own operations, which proves the flop count.
  std::vector<float> expected(out.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    expected[i] = fma_chains * (i % block_threads + rounds + (fma_chains - 1) / 2.0f);
  }
  const double flops = 2.0 * out.size() * fma_chains * rounds;
  auto ceiling = lesson.experiment("arithmetic_ceiling", format("%zu threads f32", out.size()),
                                   ladder::Work::flops(flops), ladder::expect(out, expected));
  return rate(flops, ceiling.step("multiply-adds only", [&] {
    fma_only<<<blocks, block_threads>>>(out.data(), 1, 1, rounds);
  }));
}

std::optional<double> measure_bytes_per_second(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const std::vector<float> values = ladder::random_reals(shape.count(), /*seed=*/3);
  ladder::DeviceBuffer<float> in(values), out(values.size());
  const double bytes = 2.0 * in.bytes();  // each is read and written
  auto ceiling = lesson.experiment("memory_ceiling", shape.text() + " f32",
                                   ladder::Work::bytes(bytes), ladder::expect(out, values));
  return rate(bytes, ceiling.step("device copy", [&] {
    CUDA_CHECK(cudaMemcpyAsync(out.data(), in.data(), in.bytes(), cudaMemcpyDeviceToDevice));
  }));
}

// ---- What holds it back? Three kernels under the roof -------------------------------------------

constexpr int degree = 256;

// 1 + x + x^2 + ... + x^degree by Horner's rule: much arithmetic for each byte.
__global__ void polynomial(const float* in, float* out, size_t n) {
  const size_t i = thread_index();
  if (i >= n) return;
  const float x = in[i];
  float sum = 1;
#pragma unroll
  for (int power = 0; power < degree; ++power) sum = sum * x + 1;
  out[i] = sum;
}

constexpr int row_length = 256;

// The sum of squares of each row. It looks innocent, and the profiler shows why it is not.
__global__ void norms_by_thread(const float* matrix, float* norms, size_t rows) {
  const size_t row = thread_index();
  if (row >= rows) return;
  float sum = 0;
  for (int col = 0; col < row_length; ++col) {
    const float value = matrix[row * row_length + col];
    sum += value * value;
  }
  norms[row] = sum;
}

// The repair: the lanes of a warp read neighbours.
__global__ void norms_by_warp(const float* matrix, float* norms, size_t rows) {
  const size_t row = thread_index() / 32;
  const int lane = threadIdx.x % 32;
  if (row >= rows) return;
  float sum = 0;
  for (int pass = 0; pass < row_length / 32; ++pass) {
    const float value = matrix[row * row_length + pass * 32 + lane];
    sum += value * value;
  }
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  if (lane == 0) norms[row] = sum;
}

// Timing repeats a kernel dozens of times. One more launch, in a range of its own, gives Nsight
// Compute a single one to pick: ncu --nvtx --nvtx-include "profile/"
std::optional<ladder::Timing> profiled_step(ladder::Lesson& lesson, ladder::Experiment& experiment,
                                            const char* name, const ladder::Action& launch) {
  if (lesson.timed()) {
    const NvtxRange range("profile");
    launch();
  }
  const NvtxRange range(name);
  return experiment.step(name, launch);
}

// Returns a point for each of the three kernels that was timed.
std::vector<roofline::Point> measure_kernels(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const size_t n = shape.count();
  std::vector<roofline::Point> points;
  const auto place = [&](ladder::Experiment& experiment, const char* name, double flops,
                         double bytes, const ladder::Action& launch) {
    if (const auto speed = rate(flops, profiled_step(lesson, experiment, name, launch))) {
      points.push_back({name, flops / bytes, *speed});
    }
  };

  {
    SaxpyProblem problem(n);
    auto experiment = lesson.experiment("roofline_saxpy", shape.text() + " f32",
                                        ladder::Work::bytes(problem.bytes()), problem.check());
    place(experiment, "saxpy", problem.flops(), problem.bytes(), [&] { problem.launch(); });
  }
  {
    const std::vector<float> xs = ladder::random_reals(n, /*seed=*/4, -0.99f, 0.99f);
    std::vector<float> expected(n);  // a geometric series has a closed form
    std::transform(xs.begin(), xs.end(), expected.begin(),
                   [](double x) { return (1 - std::pow(x, degree + 1)) / (1 - x); });
    ladder::DeviceBuffer<float> in(xs), out(n);
    const double flops = 2.0 * degree * n, bytes = 2.0 * in.bytes();
    auto experiment =
        lesson.experiment("roofline_polynomial", shape.text() + " f32", ladder::Work::flops(flops),
                          ladder::expect(out, expected, {/*absolute=*/2e-5, /*relative=*/2e-5}));
    place(experiment, "polynomial", flops, bytes,
          [&] { polynomial<<<blocks_for(n), block_threads>>>(in.data(), out.data(), n); });
  }
  {
    const size_t rows = ceil_div(n, row_length);
    const std::vector<float> values = ladder::random_reals(rows * row_length, /*seed=*/5);
    std::vector<double> expected(rows);
    for (size_t i = 0; i < values.size(); ++i) {
      expected[i / row_length] += double{values[i]} * values[i];
    }
    ladder::DeviceBuffer<float> matrix(values), norms(rows);
    const double flops = 2.0 * matrix.size(), bytes = matrix.bytes() + norms.bytes();
    auto experiment = lesson.experiment(
        "roofline_norms", format("%zux%d f32", rows, row_length), ladder::Work::bytes(bytes),
        ladder::expect(norms, expected, {/*absolute=*/0, /*relative=*/row_length * FLT_EPSILON}));
    place(experiment, "norms_by_thread", flops, bytes, [&] {
      norms_by_thread<<<blocks_for(rows), block_threads>>>(matrix.data(), norms.data(), rows);
    });
    profiled_step(lesson, experiment, "norms_by_warp", [&] {
      norms_by_warp<<<blocks_for(32 * rows), block_threads>>>(matrix.data(), norms.data(), rows);
    });
  }
  return points;
}

// Some kernels touch only one array, so each must be too large for the cache.
bool stays_cached(ladder::Lesson& lesson, size_t n) {
  return n * sizeof(float) < 1.5 * lesson.gpu().properties.l2CacheSize;
}

// The default grows on a GPU whose cache would hold it.
ladder::Shape choose_size(ladder::Lesson& lesson) {
  constexpr double bytes_per_element = 3 * sizeof(float);
  size_t n = lesson.size(bytes_per_element).count();
  if (lesson.quick() || lesson.options().size()) return {n};
  while (stays_cached(lesson, n) && 2 * n * bytes_per_element <= lesson.room()) n *= 2;
  return {n};
}

void report_roofline(ladder::Lesson& lesson, const ladder::Shape& shape,
                     const roofline::Ceilings& ceilings,
                     const std::vector<roofline::Point>& points) {
  const cudaDeviceProp& gpu = lesson.gpu().properties;
  const bool cached = stays_cached(lesson, shape.count());
  const std::string title = format("Roofline of %s, %s f32%s", gpu.name, shape.text().c_str(),
                                   cached ? " (too small to measure main memory)" : "");
  lesson.print(format("\n%s: the ridge is at %.1f FLOP/byte", title.c_str(), ceilings.ridge()));
  for (const roofline::Point& point : points) {
    lesson.print(format("  %-18s %7.2f FLOP/byte %8.3f TFLOP/s %5.0f%% of the %s roof",
                        point.name.c_str(), point.intensity, point.flops_per_second / 1e12,
                        100 * point.share_of(ceilings),
                        point.intensity < ceilings.ridge() ? "memory" : "arithmetic"));
  }
  const std::string path = lesson.options().text("--output");
  ladder::write_file(path, roofline::svg(title, ceilings, points));
  lesson.print("  wrote " + path);
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Shape shape = choose_size(lesson);

  lesson.section("one saxpy, three clocks", [&] { compare_clocks(lesson, shape.count()); });
  compare_cache_states(lesson, shape.count());

  const NvtxRange range("roofline");
  const std::optional<double> bytes_per_second = measure_bytes_per_second(lesson, shape);
  const std::optional<double> flops_per_second = measure_flops_per_second(lesson);
  const std::vector<roofline::Point> points = measure_kernels(lesson, shape);
  lesson.check_shapes(measure_kernels, {{1}, {3}, {257}, {1023}});

  if (bytes_per_second && flops_per_second) {
    report_roofline(lesson, shape, {*bytes_per_second, *flops_per_second}, points);
  }
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the number of elements", /*quick=*/{1 << 14}, /*usual=*/{1 << 25},
                            /*full=*/{1 << 28}};
  const ladder::Option output{"--output", ladder::Option::output_file, "the roofline, as SVG",
                              "roofline.svg"};
  return ladder::run({__FILE__, sizes, {output}}, argc, argv, run_lesson);
}
