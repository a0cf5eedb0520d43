// What the stages should give, worked out on the CPU by other methods.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <queue>
#include <utility>
#include <vector>

#include "../../common/formats/pixels.hpp"
#include "moving_ai.hpp"

namespace reference {

// The cheapest whole disparity of one pixel, straight from the pictures, with no codes or volume.
inline int disparity(const ladder::Image& left, const ladder::Image& right, int x, int y,
                     int disparities, int window_radius, int census_radius) {
  const auto grey = [](const ladder::Image& image, int u, int v) {
    return image.pixels[std::clamp(v, 0, image.height - 1) * image.width +
                        std::clamp(u, 0, image.width - 1)];
  };
  const auto differences = [&](int left_x, int right_x, int v) {
    int count = 0;
    for (int dy = -census_radius; dy <= census_radius; ++dy) {
      for (int dx = -census_radius; dx <= census_radius; ++dx) {
        count += (grey(left, left_x + dx, v + dy) < grey(left, left_x, v)) !=
                 (grey(right, right_x + dx, v + dy) < grey(right, right_x, v));
      }
    }
    return count;
  };
  const auto column = [&](int u) { return std::clamp(u, 0, left.width - 1); };

  std::vector<int> costs(std::min(disparities, x + 1));
  for (int d = 0; d < static_cast<int>(costs.size()); ++d) {
    for (int v = y - window_radius; v <= y + window_radius; ++v) {
      for (int u = x - window_radius; u <= x + window_radius; ++u) {
        costs[d] += differences(column(u), column(u - d), std::clamp(v, 0, left.height - 1));
      }
    }
  }
  return std::min_element(costs.begin(), costs.end()) - costs.begin();
}

using Vertex = std::array<int, 4>;  // x, y, z and grey

// The voxel filter, by a sorted map. The result is sorted too.
inline std::vector<Vertex> voxels(const std::vector<Vertex>& points, double side, size_t least) {
  std::map<std::array<double, 3>, std::vector<Vertex>> cubes;
  for (const Vertex& p : points) {
    cubes[{std::floor(p[0] / side), std::floor(p[1] / side), std::floor(p[2] / side)}].push_back(p);
  }
  std::vector<Vertex> means;
  for (const auto& [cube, members] : cubes) {
    if (members.size() < least) continue;
    Vertex& mean = means.emplace_back();
    for (size_t axis = 0; axis < mean.size(); ++axis) {
      double sum = 0;
      for (const Vertex& member : members) sum += member[axis];
      mean[axis] = static_cast<int>(std::floor(sum / members.size()));
    }
  }
  std::sort(means.begin(), means.end());
  return means;
}

// The cost of one move, or infinity if the rules forbid it.
inline double move_cost(const ladder::GridMap& map, int x, int y, int u, int v) {
  const auto open = [&](int column, int row) {
    return column >= 0 && column < map.width && row >= 0 && row < map.height &&
           !map.blocked[row * map.width + column];
  };
  const bool allowed = std::abs(u - x) <= 1 && std::abs(v - y) <= 1 && open(x, y) && open(u, v) &&
                       open(u, y) && open(x, v);
  return allowed ? std::hypot(u - x, v - y) : INFINITY;
}

// Dijkstra's algorithm with a heap. Infinity if there is no path.
inline double shortest_length(const ladder::GridMap& map, int start, int goal) {
  using Entry = std::pair<double, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> heap;
  std::vector<double> best(map.blocked.size(), INFINITY);
  if (!map.blocked[start]) heap.emplace(best[start] = 0, start);
  while (!heap.empty() && heap.top().second != goal) {
    const auto [so_far, cell] = heap.top();
    heap.pop();
    const int x = cell % map.width, y = cell / map.width;
    for (int v = y - 1; v <= y + 1; ++v) {
      for (int u = x - 1; u <= x + 1; ++u) {
        const double offer = so_far + move_cost(map, x, y, u, v);
        const int next = v * map.width + u;
        if (std::isfinite(offer) && offer < best[next]) heap.emplace(best[next] = offer, next);
      }
    }
  }
  return best[goal];
}

// The length of a path that is listed from goal to start. Infinity if it is not one.
inline double walked_length(const ladder::GridMap& map, const std::vector<int>& path, int start,
                            int goal) {
  if (path.empty() || path.front() != goal || path.back() != start) return INFINITY;
  double length = 0;
  for (size_t i = 1; i < path.size(); ++i) {
    length += move_cost(map, path[i - 1] % map.width, path[i - 1] / map.width, path[i] % map.width,
                        path[i] / map.width);
  }
  return length;
}

}  // namespace reference
