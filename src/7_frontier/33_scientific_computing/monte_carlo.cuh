// Part 1: Monte Carlo integration of exp(-|x|^2) over the unit cube in eight dimensions, where a
// grid of only 20 points a side would already have 25 billion.
#pragma once

#include <curand_kernel.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "../../common/lesson.cuh"
#include "block_sum.cuh"
#include "plot.hpp"

namespace monte_carlo {

using ladder::format;

constexpr int dimensions = 8;

struct Moments {
  double sum, sum_of_squares;
};

__global__ void sample_integrand(Moments* total, uint64_t samples, uint64_t seed) {
  const unsigned thread = blockIdx.x * block_threads + threadIdx.x;
  curandStatePhilox4_32_10_t state;
  curand_init(seed, /*subsequence=*/thread, /*offset=*/0, &state);

  // A sample can be a float, because its rounding is far below the error bar. The sums cannot.
  Moments mine{};
  for (uint64_t i = thread; i < samples; i += gridDim.x * block_threads) {
    float radius_squared = 0;
    for (int axis = 0; axis < dimensions; axis += 4) {
      const float4 x = curand_uniform4(&state);
      radius_squared += x.x * x.x + x.y * x.y + x.z * x.z + x.w * x.w;
    }
    const double value = expf(-radius_squared);
    mine.sum += value;
    mine.sum_of_squares += value * value;
  }
  add_block_sum(&total->sum, mine.sum);
  add_block_sum(&total->sum_of_squares, mine.sum_of_squares);
}

struct Estimate {
  double value, error_bar;  // one standard error
};

// One estimate for each of `runs` seeds. The runs share one allocation and one wait for the GPU,
// since either costs far more than a short run. The grid depends on the sample count alone, so
// every GPU draws the same numbers.
inline std::vector<Estimate> integrate(uint64_t samples, uint64_t first_seed, int runs = 1) {
  ladder::DeviceBuffer<Moments> totals(runs);
  CUDA_CHECK(cudaMemsetAsync(totals.data(), 0, totals.bytes()));
  const unsigned blocks = std::clamp<uint64_t>(samples / (16 * block_threads), 1, 4096);
  for (int run = 0; run < runs; ++run) {
    sample_integrand<<<blocks, block_threads>>>(totals.data() + run, samples, first_seed + run);
  }
  ladder::finish_kernels();

  std::vector<Estimate> estimates;
  for (const Moments& total : totals.download()) {
    const double mean = total.sum / samples;
    const double variance = total.sum_of_squares / samples - mean * mean;
    estimates.push_back({mean, std::sqrt(variance / (samples - 1))});
  }
  return estimates;
}

// The integral of exp(-rate |x|^2) is a product of equal one-dimensional ones.
inline double exact_integral(double rate) {
  return std::pow(std::sqrt(M_PI / rate) / 2 * std::erf(std::sqrt(rate)), dimensions);
}

inline plot::Chart converge(ladder::Lesson& lesson) {
  const double exact = exact_integral(1), deviation = std::sqrt(exact_integral(2) - exact * exact);
  plot::Curve errors{"true error", {}}, error_bars{"error bar", {}};
  const int last_power = lesson.quick() ? 18 : 30;
  for (int power = 10; power <= last_power; ++power) {
    const double samples = std::exp2(power);
    const auto [value, error_bar] = integrate(samples, /*first_seed=*/power)[0];
    errors.points.push_back({samples, std::abs(value - exact)});
    error_bars.points.push_back({samples, error_bar});
    if (power % 4 != last_power % 4) continue;
    lesson.check(format("2^%d samples: %.7f +- %.7f is within 4 error bars of %.7f", power, value,
                        error_bar, exact),
                 std::abs(value - exact) <= 4 * error_bar);
  }
  const auto [samples, error_bar] = error_bars.points.back();
  lesson.check("the error bar is within 2% of the exact one",
               ladder::matches(error_bar, deviation / std::sqrt(samples), {0, 0.02}));
  return {"Monte Carlo", "samples", "error", plot::Scales::log_both, {errors, error_bars}};
}

// An honest error bar is also too short a third of the time.
inline void check_coverage(ladder::Lesson& lesson) {
  const int runs = lesson.quick() ? 100 : 1000;
  int covered = 0;
  for (const Estimate& estimate : integrate(/*samples=*/1000, /*first_seed=*/100, runs)) {
    covered += std::abs(estimate.value - exact_integral(1)) <= estimate.error_bar;
  }
  const double chance = std::erf(1 / std::sqrt(2.0));
  lesson.check(format("%d of %d seeds land within one error bar, and %.0f%% should", covered, runs,
                      100 * chance),
               std::abs(covered - runs * chance) <= 4 * std::sqrt(runs * chance * (1 - chance)));
}

inline plot::Chart run(ladder::Lesson& lesson) {
  lesson.print("\nMonte Carlo integration in eight dimensions");
  plot::Chart errors = converge(lesson);
  check_coverage(lesson);
  return errors;
}

}  // namespace monte_carlo
