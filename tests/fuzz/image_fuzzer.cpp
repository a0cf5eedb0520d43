// Any bytes must give a whole image or a BadInput. It covers PNG, JPEG and PNM:
//   clang++ -std=c++17 -g -O1 -fsanitize=fuzzer,address,undefined -Isrc tests/fuzz/image_fuzzer.cpp
//       -lpng -ljpeg -lz

#include <zlib.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "common/formats/image.hpp"

namespace {

// Mutations would otherwise never get past the checksums to the decoder.
void repair_png_checksums(std::string& file) {
  auto* bytes = reinterpret_cast<uint8_t*>(file.data());
  constexpr size_t signature_bytes = 8;
  for (size_t at = signature_bytes; at + 12 <= file.size();) {
    const size_t length = png_get_uint_32(bytes + at);
    if (at + 12 + length > file.size()) return;
    png_save_uint_32(bytes + at + 8 + length, crc32(0, bytes + at + 4, 4 + length));
    at += 12 + length;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string file(data, data + size);
  if (ladder::png::has_signature(file)) repair_png_checksums(file);
  const int channels = 1 + static_cast<int>(size % 4);
  try {
    const ladder::Image image = ladder::decode_image(file, channels);
    if (image.pixels.size() != static_cast<size_t>(image.width) * image.height * channels) {
      std::abort();
    }
  } catch (const ladder::BadInput&) {
    return 0;
  }
  return 0;
}
