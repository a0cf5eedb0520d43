// Preparing the photo for the GPU, and the results for people.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "../../common/formats/alpha.hpp"
#include "../../common/formats/pixels.hpp"
#include "../../common/shape.hpp"

// The photo repeated or cropped to another size, so that its detail stays as dense as it was.
inline ladder::Image wallpaper(const ladder::Image& rgba, int width, int height) {
  ladder::Image out{width, height, 4, std::vector<uint8_t>(size_t{4} * width * height)};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; x += rgba.width) {
      std::copy_n(&rgba.pixels[size_t{4} * (y % rgba.height) * rgba.width],
                  4 * std::min(rgba.width, width - x), &out.pixels[size_t{4} * (y * width + x)]);
    }
  }
  return out;
}

// Small copies of equally large images, three in a row. Each pixel is the mean of a square.
inline ladder::Image contact_sheet(const std::vector<ladder::Image>& images) {
  constexpr int longest_side = 300;
  const int full_width = images[0].width, full_height = images[0].height;
  const int shrink = ladder::ceil_div(std::max(full_width, full_height), longest_side);
  const int width = ladder::ceil_div(full_width, shrink);
  const int height = ladder::ceil_div(full_height, shrink);
  const int count = static_cast<int>(images.size()), columns = std::min(count, 3);
  ladder::Image sheet{columns * width, ladder::ceil_div(count, columns) * height, 4, {}};

  std::vector<int> sums(size_t{4} * sheet.width * sheet.height), terms(sums.size());
  for (int i = 0; i < count; ++i) {
    const ladder::Image rgba = ladder::multiplied_by_alpha(ladder::with_channels(images[i], 4));
    for (int y = 0; y < full_height; ++y) {
      const int start = (i / columns * height + y / shrink) * sheet.width + i % columns * width;
      for (int x = 0; x < full_width; ++x) {
        for (int c = 0; c < 4; ++c) {
          sums[4 * (start + x / shrink) + c] += rgba.pixels[4 * (y * full_width + x) + c];
          ++terms[4 * (start + x / shrink) + c];
        }
      }
    }
  }
  for (size_t i = 0; i < sums.size(); ++i) sheet.pixels.push_back(sums[i] / std::max(terms[i], 1));
  return ladder::divided_by_alpha(std::move(sheet));
}
