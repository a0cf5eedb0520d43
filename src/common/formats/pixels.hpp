// An image in memory, and the limits that every image reader applies to a file's header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../status.hpp"
#include "../text.hpp"

namespace ladder {

// Channels are grey (1), grey and alpha (2), RGB (3) or RGBA (4).
struct Image {
  int width = 0, height = 0, channels = 0;
  std::vector<uint8_t> pixels;  // rows from top to bottom, with no padding
};

// A side within this limit fits a texture on every GPU from sm_50 on.
constexpr size_t longest_image_side = 65535;
constexpr size_t most_image_pixels = size_t{1} << 27;

inline void check_image_size(size_t width, size_t height) {
  if (width == 0 || height == 0) {
    throw BadInput(format("a %zux%zu image has no pixels", width, height));
  }
  if (width > longest_image_side || height > longest_image_side ||
      width * height > most_image_pixels) {
    throw BadInput(format("a %zux%zu image is too large: the limits are %zu a side and %zu pixels",
                          width, height, longest_image_side, most_image_pixels));
  }
}

// Decoders add rows as they reach them, so a header alone cannot make them fill much memory.
inline Image empty_image(size_t width, size_t height, int channels) {
  Image image{static_cast<int>(width), static_cast<int>(height), channels, {}};
  image.pixels.reserve(width * height * channels);
  return image;
}

inline uint8_t* grow_to_row(Image& image, size_t y) {
  const size_t row_bytes = static_cast<size_t>(image.width) * image.channels;
  if (image.pixels.size() < (y + 1) * row_bytes) image.pixels.resize((y + 1) * row_bytes);
  return &image.pixels[y * row_bytes];
}

// Colour becomes grey by the weights of BT.601. Alpha is dropped, or added as opaque.
inline Image with_channels(Image image, int channels) {
  if (image.channels == channels) return image;
  const size_t count = image.pixels.size() / image.channels;
  Image converted{image.width, image.height, channels, std::vector<uint8_t>(count * channels)};
  for (size_t i = 0; i < count; ++i) {
    const uint8_t* from = &image.pixels[i * image.channels];
    uint8_t* to = &converted.pixels[i * channels];
    if (channels >= 3) {
      for (int c = 0; c < 3; ++c) to[c] = from[image.channels >= 3 ? c : 0];
    } else if (image.channels >= 3) {
      to[0] = static_cast<uint8_t>((299 * from[0] + 587 * from[1] + 114 * from[2] + 500) / 1000);
    } else {
      to[0] = from[0];
    }
    if (channels % 2 == 0) {
      to[channels - 1] = image.channels % 2 == 0 ? from[image.channels - 1] : 255;
    }
  }
  return converted;
}

}  // namespace ladder
