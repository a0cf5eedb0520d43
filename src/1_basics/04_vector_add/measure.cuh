// How to measure a kernel: prove that it is right, and only then time it.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "checks.cuh"

// ---- Proving ------------------------------------------------------------------------------------

// Three arrays on the GPU, and their length.
struct Vectors {
  const float *a, *b;
  float* c;
  size_t n;
};

struct Step {
  std::string name;
  std::function<void(Vectors)> launch;
};

// Seeded values in [-1, 1), and their sums by the CPU. All ones would hide a wrong index.
struct Problem {
  explicit Problem(size_t n) : n(n), a(n), b(n), sum(n), result(n) {
    uint64_t state = 1;
    const auto next_random = [&state] {
      state = state * 6364136223846793005u + 1442695040888963407u;
      return static_cast<float>(state >> 40) / (1 << 23) - 1;
    };
    for (size_t i = 0; i < n; ++i) {
      a[i] = next_random();
      b[i] = next_random();
      sum[i] = a[i] + b[i];
    }
  }

  size_t n;
  std::vector<float> a, b, sum, result;
};

// One addition rounds alike on the CPU and the GPU, so the very bits must match.
inline void verify(const std::string& name, const std::vector<float>& got,
                   const std::vector<float>& expected) {
  if (std::memcmp(got.data(), expected.data(), got.size() * sizeof(float)) == 0) return;
  size_t i = 0;
  while (i + 1 < got.size() && got[i] == expected[i]) ++i;
  std::printf("  %s  FAIL: index %zu of %zu is %.9g, expected %.9g\n", name.c_str(), i, got.size(),
              got[i], expected[i]);
  std::exit(1);
}

// Fills the output with NaNs, or a kernel that writes nothing would pass on an earlier answer.
inline void poison(float* c, size_t n) { CUDA_CHECK(cudaMemset(c, 0xff, n * sizeof(float))); }

inline void prove(const Step& step, Vectors v, Problem& problem,
                  const std::vector<float>& expected) {
  poison(v.c, v.n);
  step.launch(v);
  finish_kernels();
  download(problem.result, v.c);
  verify(step.name, problem.result, expected);
}

// cudaMalloc aligns what it returns, so only an offset into it can put float4 to the test.
inline void prove_awkward_cases(const std::vector<Step>& steps) {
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
inline double host_ms(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  finish_kernels();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

// By the GPU's clock: an event joins the queue of work, and is stamped when the GPU reaches it.
// Returns the median of `runs`, which one slow run cannot move.
inline double gpu_ms(const std::function<void()>& work, int runs) {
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
inline bool device_keeps_time() {
  const size_t n = 1 << 18;
  const DeviceFloats scratch(n);
  return gpu_ms([&] { poison(scratch.data, n); }, /*runs=*/3) > 0;
}

// Proves and times a plain copy, and then each step beside it.
inline void compare_with_copy(const char* title, const std::vector<Step>& steps, Problem& problem,
                              bool timed) {
  const size_t n = problem.n;
  const DeviceFloats a(n), b(n), c(n);
  upload(a.data, problem.a);
  upload(b.data, problem.b);
  const Vectors vectors{a.data, b.data, c.data, n};

  double copy_rate = 0;
  const auto row = [&](const Step& step, int arrays_moved, const std::vector<float>& expected) {
    prove(step, vectors, problem, expected);
    std::printf("  %-22s", step.name.c_str());
    if (timed) {
      const double ms = gpu_ms([&] { step.launch(vectors); }, /*runs=*/21);
      const double rate = arrays_moved * n * sizeof(float) / (ms * 1e6);
      if (copy_rate == 0) copy_rate = rate;
      std::printf(" %10.4f ms %8.1f GB/s %6.1f%% of the copy", ms, rate, 100 * rate / copy_rate);
    }
    std::printf("  PASS\n");
  };
  const auto copy = [](Vectors v) {
    CUDA_CHECK(cudaMemcpy(v.c, v.a, v.n * sizeof(float), cudaMemcpyDeviceToDevice));
  };
  std::printf("\n%s\n", title);
  row({"device copy", copy}, /*arrays_moved=*/2, problem.a);
  for (const Step& step : steps) row(step, /*arrays_moved=*/3, problem.sum);
}

// The whole job, from the CPU's memory and back. The first launch of a kernel also loads its code,
// and may have to compile it for this GPU, so this runs twice.
inline void time_whole_job(const Step& step, Problem& problem, bool timed) {
  std::printf("\nEnd to end\n");
  for (const char* run : {"first run", "second run"}) {
    const DeviceFloats a(problem.n), b(problem.n), c(problem.n);
    poison(c.data, problem.n);
    finish_kernels();
    const double up = host_ms([&] {
      upload(a.data, problem.a);
      upload(b.data, problem.b);
    });
    const double kernel = host_ms([&] { step.launch({a.data, b.data, c.data, problem.n}); });
    const double down = host_ms([&] { download(problem.result, c.data); });
    verify(run, problem.result, problem.sum);
    std::printf("  %-22s", run);
    if (timed) std::printf(" upload %.3f ms, kernel %.3f ms, download %.3f ms", up, kernel, down);
    std::printf("  PASS\n");
  }
}
