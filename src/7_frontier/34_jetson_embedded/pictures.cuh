// Shrinking the cameras' pictures, and drawing the results.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "../../common/formats/image.hpp"
#include "../../common/lesson.cuh"
#include "reference.hpp"

namespace pictures {

using ladder::Image;
using Colour = std::array<uint8_t, 3>;

constexpr Colour unseen{214, 218, 224}, open_floor{255, 255, 255}, margin{250, 205, 160},
    obstacle{40, 44, 52}, route{31, 95, 220}, start{46, 160, 64}, goal{214, 40, 30};

// Each pixel is the mean of a square of `factor` x `factor` grey ones.
inline Image shrink(const Image& image, int factor) {
  Image small{image.width / factor, image.height / factor, 1, {}};
  const int area = factor * factor;
  for (int y = 0; y < small.height; ++y) {
    for (int x = 0; x < small.width; ++x) {
      int64_t sum = area / 2;
      for (int i = 0; i < area; ++i) {
        sum += image.pixels[(y * factor + i / factor) * image.width + x * factor + i % factor];
      }
      small.pixels.push_back(sum / area);
    }
  }
  return small;
}

// Each cell becomes a square of `zoom` x `zoom` pixels.
inline Image draw(const std::vector<Colour>& cells, int width, int zoom) {
  Image image{width * zoom, static_cast<int>(cells.size() / width) * zoom, 3, {}};
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      for (const uint8_t level : cells[y / zoom * width + x / zoom]) image.pixels.push_back(level);
    }
  }
  return image;
}

// Blue is far, red is near, and black is unknown.
inline Image depth(const std::vector<float>& disparities, int width, int most) {
  constexpr std::array<Colour, 5> ramp{
      {{40, 30, 130}, {30, 130, 230}, {60, 200, 130}, {250, 220, 50}, {210, 40, 30}}};
  constexpr int shades = 16;  // between two colours of the ramp
  std::vector<Colour> cells(disparities.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    if (disparities[i] < 0) continue;
    const int shade = static_cast<int>(disparities[i] / most * shades * (ramp.size() - 1));
    const Colour from = ramp[shade / shades], to = ramp[shade / shades + 1];
    for (int c = 0; c < 3; ++c)
      cells[i][c] = from[c] + (to[c] - from[c]) * (shade % shades) / shades;
  }
  return draw(cells, width, 1);
}

inline Image plan(std::vector<Colour> cells, int width, const std::vector<int>& path, int from,
                  int to) {
  for (const int cell : path) cells[cell] = route;
  cells[from] = start;
  cells[to] = goal;
  const int longer_side = std::max<int>(width, cells.size() / width);
  return draw(cells, width, std::max(1, 500 / longer_side));
}

// A point cloud in metres, as MeshLab and CloudCompare read it.
inline std::string ply(const std::vector<reference::Vertex>& vertices) {
  std::string text =
      ladder::format("ply\nformat ascii 1.0\nelement vertex %zu\n", vertices.size()) +
      "property float x\nproperty float y\nproperty float z\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n";
  for (const auto& [x, y, z, grey] : vertices) {
    text +=
        ladder::format("%.3f %.3f %.3f %d %d %d\n", x / 1e3, y / 1e3, z / 1e3, grey, grey, grey);
  }
  return text;
}

inline void write(ladder::Lesson& lesson, const char* option, const Image& image) {
  ladder::write_png(lesson.options().text(option), image);
  lesson.print("  wrote " + lesson.options().text(option));
}

}  // namespace pictures
