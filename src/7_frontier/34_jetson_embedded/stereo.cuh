// Part 1: stereo matching. From two rectified pictures to a disparity: how far each pixel of the
// left picture must move leftwards to meet itself in the right one. Near things move far.
#pragma once

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../../common/formats/image.hpp"
#include "../../common/lesson.cuh"
#include "pictures.cuh"
#include "reference.hpp"

namespace stereo {

using ladder::BadInput, ladder::ceil_div, ladder::DeviceBuffer, ladder::format, ladder::Image;

constexpr int tile_width = 32, tile_height = 8;  // every kernel here has a thread for each pixel
constexpr int census_radius = 2;
constexpr int largest_window_radius = 4;  // 9 costs of at most 24 bits still fit in a byte
constexpr float no_disparity = -1;

struct Geometry {
  int width, height, disparities, window_radius;

  std::string text() const { return format("%dx%d, %d disparities", width, height, disparities); }
  __host__ __device__ size_t pixels() const { return size_t{1} * width * height; }
  __device__ bool contains(int x, int y) const { return x < width && y < height; }

  // Beyond the picture's edge, the edge repeats.
  __device__ size_t index(int x, int y, int disparity = 0) const {
    return disparity * pixels() + min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1);
  }
};

__device__ inline int pixel_x() { return blockIdx.x * tile_width + threadIdx.x; }
__device__ inline int pixel_y() { return blockIdx.y * tile_height + threadIdx.y; }

// A pixel's census is a bit for each neighbour: is it darker? That survives two cameras' different
// exposures. The tile matters here: mapped memory may be uncached, or across the PCIe bus.
__global__ void census(const uint8_t* picture, uint32_t* codes, Geometry g) {
  constexpr int span = 2 * census_radius;
  __shared__ uint8_t tile[tile_height + span][tile_width + span];
  for (int y = threadIdx.y; y < tile_height + span; y += tile_height) {
    for (int x = threadIdx.x; x < tile_width + span; x += tile_width) {
      tile[y][x] = picture[g.index(blockIdx.x * tile_width + x - census_radius,
                                   blockIdx.y * tile_height + y - census_radius)];
    }
  }
  __syncthreads();

  const uint8_t centre = tile[threadIdx.y + census_radius][threadIdx.x + census_radius];
  uint32_t code = 0;
  for (int y = 0; y <= span; ++y) {
    for (int x = 0; x <= span; ++x)
      code = 2 * code + (tile[threadIdx.y + y][threadIdx.x + x] < centre);
  }
  if (g.contains(pixel_x(), pixel_y())) codes[g.index(pixel_x(), pixel_y())] = code;
}

// A match costs the census bits that differ, over a square window. The sum is separable: along
// rows here, and down columns next. grid.z counts the disparities, and __popc the set bits.
__global__ void row_costs(const uint32_t* left, const uint32_t* right, uint8_t* costs, Geometry g) {
  const int x = pixel_x(), y = pixel_y(), disparity = blockIdx.z;
  if (!g.contains(x, y)) return;
  int cost = 0;
  for (int at = x - g.window_radius; at <= x + g.window_radius; ++at) {
    cost += __popc(left[g.index(at, y)] ^ right[g.index(at - disparity, y)]);
  }
  costs[g.index(x, y, disparity)] = cost;
}

__global__ void window_costs(const uint8_t* rows, uint16_t* costs, Geometry g) {
  const int x = pixel_x(), y = pixel_y(), disparity = blockIdx.z;
  if (!g.contains(x, y)) return;
  int cost = 0;
  for (int at = y - g.window_radius; at <= y + g.window_radius; ++at) {
    cost += rows[g.index(x, at, disparity)];
  }
  costs[g.index(x, y, disparity)] = cost;
}

// The cheapest of `count` costs that lie `stride` apart.
__device__ inline int cheapest(const uint16_t* costs, int count, size_t stride) {
  int best = 0, least = INT_MAX;
  for (int i = 0; i < count; ++i) {
    const int cost = costs[i * stride];
    if (cost < least) least = cost, best = i;
  }
  return best;
}

// Takes the cheapest disparity, if the right picture's pixel would choose this one in return. That
// test removes most pixels that only the left camera sees.
__global__ void choose_disparity(const uint16_t* costs, float* disparities, Geometry g) {
  const int x = pixel_x(), y = pixel_y();
  if (!g.contains(x, y)) return;
  const int count = min(g.disparities, x + 1);
  const int best = cheapest(costs + g.index(x, y), count, g.pixels());
  // The right pixel's costs are in the same volume, along a diagonal.
  const int right_x = x - best;
  const int in_return =
      cheapest(costs + g.index(right_x, y), min(g.disparities, g.width - right_x), g.pixels() + 1);

  float disparity = no_disparity;
  if (abs(in_return - best) <= 1 && best > 0 && best + 1 < count) {
    // A V through three costs has its tip between whole pixels.
    const int before = costs[g.index(x, y, best - 1)], after = costs[g.index(x, y, best + 1)];
    const int slope = max(before, after) - costs[g.index(x, y, best)];
    disparity = best + 0.5f * (before - after) / slope;
  }
  disparities[g.index(x, y)] = disparity;
}

struct Matcher {
  explicit Matcher(const Geometry& geometry) : g(geometry) {}

  void match(const uint8_t* left, const uint8_t* right) {
    const dim3 block(tile_width, tile_height);
    const dim3 picture(ceil_div(g.width, tile_width), ceil_div(g.height, tile_height));
    const dim3 volume(picture.x, picture.y, g.disparities);
    census<<<picture, block>>>(left, left_codes.data(), g);
    census<<<picture, block>>>(right, right_codes.data(), g);
    row_costs<<<volume, block>>>(left_codes.data(), right_codes.data(), row_sums.data(), g);
    window_costs<<<volume, block>>>(row_sums.data(), costs.data(), g);
    choose_disparity<<<picture, block>>>(costs.data(), disparities.data(), g);
  }

  const Geometry g;
  DeviceBuffer<uint32_t> left_codes{g.pixels()}, right_codes{g.pixels()};
  DeviceBuffer<uint8_t> row_sums{g.pixels() * g.disparities};
  DeviceBuffer<uint16_t> costs{row_sums.size()};  // the cost volume: [disparity][y][x]
  DeviceBuffer<float> disparities{g.pixels()};
};

// ---- The input ----------------------------------------------------------------------------------

struct Pair {
  Image left, right;
  Geometry geometry;
  int shrunk_by, full_width, full_height;
  std::vector<float> truth;  // true disparities, where they are known
};

// The file holds four times each disparity, and zero where that is unknown.
inline std::vector<float> true_disparities(const Geometry& g, int factor) {
  const Image file = ladder::read_image(ladder::shipped_file("motorcycle_disparity.png"), 1);
  std::vector<float> truth;
  for (int y = 0; y < g.height; ++y) {
    for (int x = 0; x < g.width; ++x) {
      const int level =
          file.pixels[(y * factor + factor / 2) * file.width + x * factor + factor / 2];
      truth.push_back(level == 0 ? no_disparity : level / 4.0f / factor);
    }
  }
  return truth;
}

// Shrinks the pictures until their longer side is at most `longest`.
inline Pair read_pair(const ladder::Options& options, int longest) {
  const bool own = options.has("--left");
  if (options.has("--right") != own) throw BadInput("--left and --right go together");
  const auto read = [&](const char* option, const char* shipped) {
    return ladder::read_image(own ? options.text(option) : ladder::shipped_file(shipped), 1);
  };
  const Image left = read("--left", "motorcycle_left.png");
  const Image right = read("--right", "motorcycle_right.png");
  if (left.width != right.width || left.height != right.height) {
    throw BadInput(format("the left picture is %dx%d, but the right one is %dx%d", left.width,
                          left.height, right.width, right.height));
  }

  const int factor = ceil_div(std::max(left.width, left.height), longest);
  if (std::min(left.width, left.height) < factor) {
    throw BadInput(
        format("a %dx%d picture shrinks to nothing; raise --size", left.width, left.height));
  }

  const int width = left.width / factor, height = left.height / factor;
  const Geometry g{width, height, ceil_div(options.integer("--disparities", 3, 1024), factor),
                   std::clamp(width / 120, 2, largest_window_radius)};
  // Smaller pictures, or too few disparities for the nearest things, have lost the detail.
  const bool has_truth = !own && factor <= 4 && g.disparities * factor >= 64;
  return {pictures::shrink(left, factor),
          pictures::shrink(right, factor),
          g,
          factor,
          left.width,
          left.height,
          has_truth ? true_disparities(g, factor) : std::vector<float>{}};
}

// ---- Is it right? -------------------------------------------------------------------------------

inline void check_sample(ladder::Lesson& lesson, const Pair& pair,
                         const std::vector<float>& found) {
  const Geometry& g = pair.geometry;
  std::vector<float> sample;
  std::vector<int> expected;
  for (const int i : ladder::random_integers(/*count=*/200, /*seed=*/2, 0, g.pixels() - 1)) {
    if (found[i] == no_disparity) continue;
    sample.push_back(found[i]);
    expected.push_back(reference::disparity(pair.left, pair.right, i % g.width, i / g.width,
                                            g.disparities, g.window_radius, census_radius));
  }
  if (sample.empty()) return lesson.print("  hardly any pixels match; are left and right swapped?");
  lesson.check(format("%zu sampled disparities agree with a direct search", sample.size()),
               ladder::compare(sample, expected, {0.5, 0}));
}

// The shipped scene was also measured with structured light, so the results can meet the real room.
inline void score_against_truth(ladder::Lesson& lesson, const Pair& pair,
                                const std::vector<float>& found) {
  const float allowed = std::max(1.0f, 2.0f / pair.shrunk_by);
  double known = 0, answered = 0, close = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    if (pair.truth[i] == no_disparity) continue;
    ++known;
    answered += found[i] != no_disparity;
    close += found[i] != no_disparity && std::abs(found[i] - pair.truth[i]) <= allowed;
  }
  lesson.check(
      format("%.1f%% of pixels get a disparity, and %.1f%% of those are within %g of the truth",
             100 * answered / known, 100 * close / answered, allowed),
      answered > 0.75 * known && close > 0.85 * answered);
}

inline void report(ladder::Lesson& lesson, const Pair& pair, const Matcher& matcher) {
  const Geometry& g = pair.geometry;
  lesson.print("\nStereo matching, " + g.text());
  const std::vector<float> found = matcher.disparities.download();
  const bool in_range = std::all_of(found.begin(), found.end(), [&](float disparity) {
    return disparity == no_disparity || (disparity > 0 && disparity < g.disparities);
  });
  lesson.check("every disparity is in the range that was searched", in_range);
  if (!in_range) return;
  check_sample(lesson, pair, found);
  if (!pair.truth.empty()) score_against_truth(lesson, pair, found);
  pictures::write(lesson, "--depth", pictures::depth(found, g.width, g.disparities));
}

}  // namespace stereo
