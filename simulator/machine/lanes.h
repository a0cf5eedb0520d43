// The 32 lanes of a warp, and a word for each.
#pragma once

#include <array>
#include <cstdint>

namespace cudasim {

constexpr int warp_size = 32;

using Lanes = std::uint32_t;  // a bit for each
constexpr Lanes all_lanes = ~Lanes{0};
constexpr Lanes only_lane(int lane) { return Lanes{1} << lane; }
inline int first_lane(Lanes lanes) { return __builtin_ctz(lanes); }
inline int count_lanes(Lanes lanes) { return __builtin_popcount(lanes); }

// for (const int lane : each(lanes))
struct EachLane {
  Lanes left;

  EachLane begin() const { return *this; }
  EachLane end() const { return {0}; }
  bool operator!=(EachLane other) const { return left != other.left; }
  int operator*() const { return first_lane(left); }
  void operator++() { left &= left - 1; }
};
inline EachLane each(Lanes lanes) { return {lanes}; }

template <class T>
struct alignas(64) PerLane : std::array<T, warp_size> {};

// Registers and local memory are made of rows. A 64-bit value takes two, its low half first.
using Row = PerLane<std::uint32_t>;

// Looking the bits up lets a compiler turn loops over lanes into vector instructions.
inline constexpr Row lane_bits = [] {
  Row bits{};
  for (int lane = 0; lane < warp_size; ++lane) bits[lane] = only_lane(lane);
  return bits;
}();

template <class Test>
Lanes lanes_where(Test test) {
  Lanes lanes = 0;
  for (int lane = 0; lane < warp_size; ++lane) lanes |= lane_bits[lane] & -Lanes(test(lane));
  return lanes;
}

inline void copy_lanes(Row& to, const Row& from, Lanes lanes) {
  if (lanes == all_lanes) {
    to = from;
    return;
  }
  Row blended;
  for (int lane = 0; lane < warp_size; ++lane) {
    const std::uint32_t chosen = -std::uint32_t((lanes & lane_bits[lane]) != 0);
    blended[lane] = (from[lane] & chosen) | (to[lane] & ~chosen);
  }
  to = blended;
}

}  // namespace cudasim
