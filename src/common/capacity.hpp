// How large a problem a GPU can take. There is no CUDA here, so that tests can make up any GPU.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <istream>
#include <sstream>
#include <string>

#include "shape.hpp"

namespace ladder {

// A GPU's peak rates, as its properties give them.
struct Speed {
  int capability, multiprocessors, clock_khz, memory_clock_khz, memory_bus_bits;

  double flops_per_second() const {
    const int lanes = capability == 60 || (capability >= 70 && capability <= 80) ? 64 : 128;
    return 2e3 * lanes * multiprocessors * clock_khz;
  }
  double bytes_per_second() const { return 2e3 * memory_clock_khz * memory_bus_bits / 8; }

  // How many times longer than on an H100 a kernel may take, whichever rate limits it. A rate that
  // the driver does not report is left out.
  double slowdown() const {
    constexpr Speed h100{90, 132, 1'980'000, 2'619'000, 5120};
    const auto ratio = [](double theirs, double ours) { return ours > 0 ? theirs / ours : 1; };
    return std::max(ratio(h100.flops_per_second(), flops_per_second()),
                    ratio(h100.bytes_per_second(), bytes_per_second()));
  }
};

// A lesson's longest launch at its usual size. Most stay within this default, and do not name one.
struct LongestLaunch {
  double h100_ms = 5;
  int power = 1;  // the time grows as Shape::count() to this power
};

// Halves `usual` until that launch should take at most half a second. A GPU that drives a display
// may stop one after two, and timing runs each step five times or more.
inline Shape within_time(const Shape& usual, LongestLaunch launch, double slowdown) {
  constexpr double most_ms = 500;
  const auto expected_ms = [&](const Shape& shape) {
    return slowdown * launch.h100_ms * std::pow(1.0 * shape.count() / usual.count(), launch.power);
  };
  Shape shape = usual;
  while (expected_ms(shape) > most_ms && shape.count() > 1) shape = shape.halved();
  return shape;
}

// From /proc/meminfo: the memory that is free, or that Linux would free on demand.
inline size_t available_bytes(std::istream& meminfo) {
  for (std::string line; std::getline(meminfo, line);) {
    std::string name;
    size_t kibibytes = 0;
    std::istringstream(line) >> name >> kibibytes;
    if (name == "MemAvailable:") return kibibytes * 1024;
  }
  return 0;
}

}  // namespace ladder
