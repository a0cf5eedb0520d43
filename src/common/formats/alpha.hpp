// What alpha does to colours.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "pixels.hpp"

namespace ladder {

// What a viewer with a white page shows. Any alpha becomes opaque.
inline Image laid_on_white(Image image) {
  if (image.channels % 2 == 1) return image;
  const int colours = image.channels - 1;
  for (size_t i = 0; i < image.pixels.size(); i += image.channels) {
    uint8_t* pixel = &image.pixels[i];
    const int alpha = std::exchange(pixel[colours], 255);
    for (int c = 0; c < colours; ++c) pixel[c] = (pixel[c] * alpha + 127) / 255 + 255 - alpha;
  }
  return image;
}

// Blend only these products, or the colour of pixels that nobody can see tints their neighbours.
inline Image multiplied_by_alpha(Image rgba) {
  for (size_t i = 0; i < rgba.pixels.size(); i += 4) {
    uint8_t* pixel = &rgba.pixels[i];
    for (int c = 0; c < 3; ++c) pixel[c] = (pixel[c] * pixel[3] + 127) / 255;
  }
  return rgba;
}

// A filter's rounding can leave a colour just above its alpha.
inline Image divided_by_alpha(Image rgba) {
  for (size_t i = 0; i < rgba.pixels.size(); i += 4) {
    uint8_t* pixel = &rgba.pixels[i];
    if (pixel[3] == 0 || pixel[3] == 255) continue;
    for (int c = 0; c < 3; ++c)
      pixel[c] = std::min(255, (pixel[c] * 255 + pixel[3] / 2) / pixel[3]);
  }
  return rgba;
}

}  // namespace ladder
