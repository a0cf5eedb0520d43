// What the N-body parts share: the kernels' arguments, and an experiment that judges their answer.
#pragma once

#include <cfloat>
#include <cmath>
#include <string>
#include <vector>

#include "../../common/lesson.cuh"

namespace gravity {

// A body is a float4: its position, and its mass in w.
struct Field {
  const float4* bodies;
  float3* accelerations;
  int n;
  float softening_squared;
};

inline double length_squared(double x, double y, double z) { return x * x + y * y + z * z; }

// Bodies in a cube, with a total mass near 1, so that accelerations are near 1 too.
class RandomBodies {
 public:
  explicit RandomBodies(int n)
      : start_(scatter(n)),
        stride_(size_t{1} * n * n >> 27 | 1),  // the CPU takes about 2^27 pairs at most
        expected_(accelerations_on_cpu()),
        bodies_(start_),
        accelerations_(n) {}

  Field field() {
    return {bodies_.data(), accelerations_.data(), static_cast<int>(start_.size()),
            softening_squared};
  }

  ladder::Check check() {
    return {[this] { CUDA_CHECK(cudaMemset(accelerations_.data(), 0xff, accelerations_.bytes())); },
            [this] { return judge(accelerations_.download()); }};
  }

 private:
  static constexpr float softening_squared = 0.01f;

  static std::vector<float4> scatter(int n) {
    ladder::Random random(/*seed=*/3);
    std::vector<float4> bodies(n);
    for (float4& body : bodies) {
      body = {random.real(-1, 1), random.real(-1, 1), random.real(-1, 1),
              random.real(0.5f, 1.5f) / n};
    }
    return bodies;
  }

  // x, y and z for every body in the sample, which takes one in `stride_`.
  std::vector<double> accelerations_on_cpu() const {
    std::vector<double> sums;
    for (size_t i = 0; i < start_.size(); i += stride_) {
      const double x = start_[i].x, y = start_[i].y, z = start_[i].z;
      double sum_x = 0, sum_y = 0, sum_z = 0;
      for (const float4& other : start_) {
        const double dx = other.x - x, dy = other.y - y, dz = other.z - z;
        const double squared = dx * dx + dy * dy + dz * dz + softening_squared;
        const double strength = other.w / (squared * std::sqrt(squared));
        sum_x += strength * dx;
        sum_y += strength * dy;
        sum_z += strength * dz;
      }
      sums.insert(sums.end(), {sum_x, sum_y, sum_z});
    }
    return sums;
  }

  // A sample of the bodies must match the CPU. All of them take part in Newton's third law: the
  // forces add up to nothing.
  ladder::Verdict judge(const std::vector<float3>& accelerations) const {
    std::vector<float> sample;
    double x = 0, y = 0, z = 0;
    for (size_t i = 0; i < start_.size(); ++i) {
      const float3 a = accelerations[i];
      if (i % stride_ == 0) sample.insert(sample.end(), {a.x, a.y, a.z});
      x += start_[i].w * a.x;
      y += start_[i].w * a.y;
      z += start_[i].w * a.z;
    }
    // What the last bit of a position is worth at the softening length, and the sum's rounding.
    const double tolerance =
        FLT_EPSILON * (std::pow(softening_squared, -1.5) + 2 * std::sqrt(start_.size()));
    const double net_force = std::sqrt(length_squared(x, y, z));
    if (!(net_force <= tolerance))
      return {false, ladder::format("the forces add up to %g", net_force)};
    return ladder::compare(sample, expected_, {tolerance, 0});
  }

  std::vector<float4> start_;
  size_t stride_;
  std::vector<double> expected_;
  ladder::DeviceBuffer<float4> bodies_;
  ladder::DeviceBuffer<float3> accelerations_;
};

// The naive kernel is the longest launch.
inline ladder::Shape body_count(ladder::Lesson& lesson) {
  return lesson.size(/*bytes_per_element=*/64, {/*h100_ms=*/25, /*power=*/2});
}

}  // namespace gravity
