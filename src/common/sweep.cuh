// For experiments that run at many shapes, some of them over in microseconds.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "lesson.cuh"

namespace ladder {

// Thirty shapes that `suits` accepts, with each side between those of `least` and `most`. Every
// doubling of a side is as likely as any other, so thin shapes turn up as often as large ones.
inline std::vector<Shape> random_shapes(const Shape& least, const Shape& most, uint64_t seed,
                                        const std::function<bool(const Shape&)>& suits) {
  Random random(seed);
  std::vector<Shape> shapes;
  while (shapes.size() < 30) {
    Shape shape = least;
    for (size_t axis = 0; axis < shape.sides.size(); ++axis) {
      const double range = static_cast<double>(most.sides.at(axis)) / least.sides[axis];
      shape.sides[axis] = std::lround(least.sides[axis] * std::pow(range, random.real(0, 1)));
    }
    if (suits(shape)) shapes.push_back(shape);
  }
  return shapes;
}

// Runs `experiment` at each shape, and skips one that this machine has no room for.
inline void sweep(Lesson& lesson, const std::vector<Shape>& shapes,
                  const std::function<double(const Shape&)>& bytes_needed,
                  const std::function<void(const Shape&)>& experiment) {
  for (const Shape& shape : shapes) {
    if (bytes_needed(shape) <= lesson.room()) {
      experiment(shape);
    } else {
      lesson.skip(shape.text(), "it does not fit in memory");
    }
  }
}

static __global__ void idle(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

// For Experiment::before_each_run. A launch takes the host longer than a small kernel takes the
// GPU, so the events would time the host. This occupies the GPU until the whole step is in its
// queue.
inline void let_host_get_ahead() {
  constexpr long long about_50_microseconds = 100'000;
  if (!simulation::active) idle<<<1, 1>>>(about_50_microseconds);
}

// Autotuning: the index of the quickest way to do a job. The simulator, with no clock, takes the
// first.
inline size_t fastest_of(const std::vector<Action>& ways) {
  if (simulation::active) return 0;
  struct Entrant {
    size_t index;
    double total_ms;
  };
  std::vector<Entrant> entrants;
  entrants.reserve(ways.size());
  for (size_t i = 0; i < ways.size(); ++i) entrants.push_back({i, 0});

  // Taking turns gives each its share of the moments when the GPU is warm, and its clock is low.
  // After each turn the slower half leaves.
  while (entrants.size() > 1) {
    for (Entrant& entrant : entrants) {
      const int count = entrants.size() > 8 ? 3 : 9;
      const auto samples =
          take_samples(count, ways[entrant.index], let_host_get_ahead, Clock::events);
      entrant.total_ms += Timing::of(samples).median_ms;
    }
    std::sort(entrants.begin(), entrants.end(),
              [](const Entrant& a, const Entrant& b) { return a.total_ms < b.total_ms; });
    entrants.resize((entrants.size() + 1) / 2);
  }
  return entrants.at(0).index;
}

}  // namespace ladder
