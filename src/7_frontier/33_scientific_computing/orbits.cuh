// Part 5: moving bodies through time, and the quantities that must not change on the way.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "../../common/lesson.cuh"
#include "nbody.cuh"
#include "pairs.cuh"
#include "plot.hpp"

namespace orbits {

using gravity::length_squared;
using ladder::format;

struct System {
  std::vector<float4> bodies;
  std::vector<float3> velocities;
  float softening;
};

// value += rate * time. On velocities this is a kick, and on positions a drift.
template <class Vector>
__global__ void advance(Vector* values, const float3* rates, int n, float time) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i >= n) return;
  values[i].x += rates[i].x * time;
  values[i].y += rates[i].y * time;
  values[i].z += rates[i].z * time;
}

using Accelerate = std::function<void(const gravity::Field&)>;

// Leapfrog: half a kick, a drift, half a kick. It reads the same backwards, which is why its error
// in energy swings about zero where Euler's grows. Returns the state after every few steps.
inline std::vector<System> leapfrog(const System& start, float duration, int steps,
                                    const Accelerate& accelerate) {
  constexpr int steps_per_snapshot = 4;
  const int n = start.bodies.size(), blocks = ladder::ceil_div(n, 256);
  const float dt = duration / steps;
  ladder::DeviceBuffer<float4> bodies(start.bodies);
  ladder::DeviceBuffer<float3> velocities(start.velocities), accelerations(n);
  const gravity::Field field{bodies.data(), accelerations.data(), n,
                             start.softening * start.softening};

  std::vector<System> snapshots{start};
  accelerate(field);
  for (int step = 1; step <= steps; ++step) {
    advance<<<blocks, 256>>>(velocities.data(), accelerations.data(), n, dt / 2);
    advance<<<blocks, 256>>>(bodies.data(), velocities.data(), n, dt);
    accelerate(field);
    advance<<<blocks, 256>>>(velocities.data(), accelerations.data(), n, dt / 2);
    if (step % steps_per_snapshot == 0 || step == steps) {
      snapshots.push_back({bodies.download(), velocities.download(), start.softening});
    }
  }
  return snapshots;
}

// Three equal masses that chase each other round a figure of eight (Chenciner and Montgomery).
constexpr float figure_eight_period = 6.32591398f;
inline System figure_eight() {
  const float x = 0.97000436f, y = -0.24308753f, u = 0.466203685f, v = 0.43236573f;
  return {{{x, y, 0, 1}, {-x, -y, 0, 1}, {0, 0, 0, 1}},
          {{u, v, 0}, {u, v, 0}, {-2 * u, -2 * v, 0}},
          /*softening=*/1e-3f};
}

// A star, and a disc of n - 1 bodies that weighs about a twentieth as much.
inline System disc(int n) {
  System system{{{0, 0, 0, 1}}, {{0, 0, 0}}, /*softening=*/0.1f};
  ladder::Random random(/*seed=*/4);
  for (int i = 1; i < n; ++i) {
    const float radius = random.real(0.5f, 1), angle = random.real(0, 2 * M_PI);
    const float speed = random.real(0.85f, 1.1f) / std::sqrt(radius);
    const float cos = std::cos(angle), sin = std::sin(angle);
    system.bodies.push_back(
        {radius * cos, radius * sin, random.real(-0.05f, 0.05f), random.real(0.02f, 0.08f) / n});
    system.velocities.push_back({-speed * sin, speed * cos, 0});
  }
  return system;
}

inline double energy(const System& system) {
  double sum = 0;
  for (size_t i = 0; i < system.bodies.size(); ++i) {
    const float4 a = system.bodies[i];
    const float3 v = system.velocities[i];
    sum += a.w * length_squared(v.x, v.y, v.z) / 2;
    for (size_t j = 0; j < i; ++j) {
      const float4 b = system.bodies[j];
      const double apart = length_squared(a.x - b.x, a.y - b.y, a.z - b.z);
      sum -= double{a.w} * b.w / std::sqrt(apart + system.softening * system.softening);
    }
  }
  return sum;
}

// The change in total momentum, as a share of the momentum that the bodies had between them.
inline double momentum_change(const System& before, const System& after) {
  double x = 0, y = 0, z = 0, scale = 0;
  for (size_t i = 0; i < before.bodies.size(); ++i) {
    const double mass = before.bodies[i].w;
    const float3 old = before.velocities[i], now = after.velocities[i];
    x += mass * (now.x - old.x);
    y += mass * (now.y - old.y);
    z += mass * (now.z - old.z);
    scale += mass * std::sqrt(length_squared(old.x, old.y, old.z));
  }
  return std::sqrt(length_squared(x, y, z)) / scale;
}

inline void check_conservation(ladder::Lesson& lesson, const std::vector<System>& snapshots) {
  const double first_energy = energy(snapshots[0]);
  double energy_error = 0, momentum_error = 0;
  for (const System& snapshot : snapshots) {
    // In this order, max keeps a NaN, and a NaN in one snapshot is in all later ones.
    energy_error = std::max(std::abs(energy(snapshot) / first_energy - 1), energy_error);
    momentum_error = std::max(momentum_change(snapshots[0], snapshot), momentum_error);
  }
  lesson.check(format("energy is conserved to %.1e", energy_error), energy_error < 1e-3);
  lesson.check(format("momentum is conserved to %.1e", momentum_error), momentum_error < 1e-4);
}

// The tracks of the first few bodies, seen from above.
inline plot::Chart chart(const char* title, const std::vector<System>& snapshots) {
  std::vector<plot::Curve> tracks(std::min<size_t>(snapshots[0].bodies.size(), 8));
  for (const System& snapshot : snapshots) {
    for (size_t i = 0; i < tracks.size(); ++i) {
      tracks[i].points.push_back({snapshot.bodies[i].x, snapshot.bodies[i].y});
    }
  }
  return {title, "x", "y", plot::Scales::equal, tracks};
}

inline std::vector<plot::Chart> run(ladder::Lesson& lesson) {
  const auto plain = [](const gravity::Field& field) {
    gravity::launch(gravity::accelerate_naive, 1, field);
  };
  const auto tuned = [](const gravity::Field& field) {
    gravity::accelerate_mutually<gravity::Root::bare>(field);
  };
  std::vector<plot::Chart> charts;

  lesson.section("Three bodies on a figure of eight", [&] {
    auto snapshots = leapfrog(figure_eight(), figure_eight_period, /*steps=*/480, plain);
    check_conservation(lesson, snapshots);
    const float4 from = snapshots.front().bodies[0], to = snapshots.back().bodies[0];
    const double gap = std::hypot(to.x - from.x, to.y - from.y);
    lesson.check(format("after the known period, a body is %.1e from its start", gap), gap < 5e-3);
    snapshots.resize(snapshots.size() / 3 + 1);  // between them, they cover the curve once
    charts.push_back(chart("Three bodies, a third of a period", snapshots));
  });

  const System start = disc(lesson.quick() ? 24 : 1500);
  const float duration = 4;
  const int steps = 240;
  lesson.section(format("A star and its disc, %zu bodies", start.bodies.size()), [&] {
    const auto snapshots = leapfrog(start, duration, steps, plain);
    check_conservation(lesson, snapshots);
    charts.push_back(chart("A star and seven bodies of its disc", snapshots));
  });
  lesson.section("The same disc, with each pair used once",
                 [&] { check_conservation(lesson, leapfrog(start, duration, steps, tuned)); });
  return charts;
}

}  // namespace orbits
