// Reads a PNG, JPEG or PNM image as a viewer shows it. Link with -lpng -ljpeg.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../files.hpp"
#include "../status.hpp"
#include "alpha.hpp"
#include "jpeg.hpp"
#include "pixels.hpp"
#include "png.hpp"
#include "pnm.hpp"

namespace ladder {

constexpr size_t most_image_file_bytes = size_t{1} << 30;

// The contents decide the format, not the file's name.
inline Image decode_image(std::string_view file) {
  if (file.empty()) throw BadInput("the file is empty");
  if (png::has_signature(file)) return png::decode(file);
  if (jpeg::has_signature(file)) return jpeg::decode(file);
  if (pnm::has_signature(file)) return pnm::decode(file);
  throw BadInput("it is not a PNG, JPEG or PNM image");
}

// With 1 or 3 channels there is no room for alpha, so the image is laid on white.
inline Image decode_image(std::string_view file, int channels) {
  if (channels < 1 || channels > 4) throw Fault(format("no image has %d channels", channels));
  Image image = decode_image(file);
  if (channels == 1 || channels == 3) image = laid_on_white(std::move(image));
  return with_channels(std::move(image), channels);
}

// Gives the image `channels` channels, whatever the file has. Throws BadInput.
inline Image read_image(const std::string& path, int channels) {
  const std::vector<uint8_t> bytes = read_file(path, most_image_file_bytes);
  try {
    return decode_image({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, channels);
  } catch (const BadInput& refusal) {
    throw BadInput(path + ": " + refusal.what());
  }
}

}  // namespace ladder
