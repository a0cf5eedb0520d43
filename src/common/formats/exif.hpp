// A camera stores the sensor's rows, and notes in the file's Exif data which way was up.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "pixels.hpp"

namespace ladder::exif {

// From 1 to 8. Exif data is laid out as a TIFF file. Missing or damaged notes give 1, upright.
inline int orientation(std::string_view tiff) {
  const bool little_endian = tiff.substr(0, 2) == "II";
  const auto number = [&](size_t at, size_t length) {
    size_t value = 0;
    if (at + length > tiff.size()) return value;
    for (size_t i = 0; i < length; ++i) {
      value = value << 8 | static_cast<uint8_t>(tiff[at + (little_endian ? length - 1 - i : i)]);
    }
    return value;
  };
  constexpr size_t orientation_tag = 0x112, entry_bytes = 12;
  const size_t directory = number(4, 4), entries = number(directory, 2);
  for (size_t i = 0; i < entries; ++i) {
    const size_t entry = directory + 2 + i * entry_bytes, value = number(entry + 8, 2);
    if (number(entry, 2) == orientation_tag && value >= 1 && value <= 8) {
      return static_cast<int>(value);
    }
  }
  return 1;
}

inline Image upright(Image stored, int orientation) {
  if (orientation == 1) return stored;
  const bool transposed = orientation >= 5;
  const bool mirror_x = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool mirror_y =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Image shown = stored;
  if (transposed) std::swap(shown.width, shown.height);
  uint8_t* to = shown.pixels.data();
  for (int y = 0; y < shown.height; ++y) {
    for (int x = 0; x < shown.width; ++x) {
      size_t from_x = transposed ? y : x, from_y = transposed ? x : y;
      if (mirror_x) from_x = stored.width - 1 - from_x;
      if (mirror_y) from_y = stored.height - 1 - from_y;
      const size_t from = (from_y * stored.width + from_x) * stored.channels;
      to = std::copy_n(&stored.pixels[from], stored.channels, to);
    }
  }
  return shown;
}

}  // namespace ladder::exif
