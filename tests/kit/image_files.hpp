// Makes PNG and JPEG files of every kind, for the tests to read.
#pragma once

#include <zlib.h>

#include <cstdlib>
#include <functional>
#include <string>

#include "common/formats/jpeg.hpp"

inline std::string big_endian(size_t number, int length) {
  std::string bytes;
  while (length-- > 0) bytes += static_cast<char>(number >> (8 * length));
  return bytes;
}

inline std::string chunk(const std::string& type, const std::string& data) {
  const std::string both = type + data;
  const uLong crc = crc32(0, reinterpret_cast<const Bytef*>(both.data()), both.size());
  return big_endian(data.size(), 4) + both + big_endian(crc, 4);
}

inline std::string deflated(const std::string& data) {
  uLongf length = compressBound(data.size());
  std::string packed(length, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &length,
           reinterpret_cast<const Bytef*>(data.data()), data.size());
  return packed.substr(0, length);
}

enum Colours : char { grey = 0, rgb = 2, palette = 3, grey_alpha = 4, rgba = 6 };

struct PngHeader {
  size_t width, height;
  char depth;
  Colours colours;
  bool interlaced = false;
};

inline std::string png_of_chunks(const PngHeader& header, const std::string& chunks) {
  const std::string fields = big_endian(header.width, 4) + big_endian(header.height, 4) +
                             header.depth + char{header.colours} + big_endian(header.interlaced, 3);
  return "\x89PNG\r\n\x1a\n" + chunk("IHDR", fields) + chunks + chunk("IEND", "");
}

// `rows` are unfiltered, with a '|' between them.
inline std::string png_of(const PngHeader& header, const std::string& rows,
                          const std::string& before = "", const std::string& after = "") {
  std::string data(1, '\0');
  for (const char byte : rows) data += byte == '|' ? '\0' : byte;
  return png_of_chunks(header, before + chunk("IDAT", deflated(data)) + after);
}

using JpegSettings = std::function<void(jpeg_compress_struct&)>;

// At the best quality. Four channels are CMYK, as the file stores it.
inline std::string jpeg_of(ladder::Image image, const JpegSettings& adjust = nullptr) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* bytes = nullptr;
  unsigned long length = 0;
  jpeg_mem_dest(&jpeg, &bytes, &length);

  constexpr J_COLOR_SPACE spaces[] = {JCS_GRAYSCALE, JCS_UNKNOWN, JCS_RGB, JCS_CMYK};
  jpeg.image_width = image.width;
  jpeg.image_height = image.height;
  jpeg.input_components = image.channels;
  jpeg.in_color_space = spaces[image.channels - 1];
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 100, /*force_baseline=*/TRUE);
  jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
  if (adjust) adjust(jpeg);

  jpeg_start_compress(&jpeg, /*write_all_tables=*/TRUE);
  for (int y = 0; y < image.height; ++y) {
    uint8_t* row = &image.pixels[y * image.width * image.channels];
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string file(bytes, bytes + length);
  std::free(bytes);
  return file;
}

// Exif data with a camera's maker, then the orientation. `order` is "MM" or "II".
inline std::string exif_of(int orientation, const std::string& order) {
  const auto number = [&](size_t value, int length) {
    const std::string bytes = big_endian(value, length);
    return order == "MM" ? bytes : std::string(bytes.rbegin(), bytes.rend());
  };
  const std::string maker =
      number(0x10f, 2) + number(2, 2) + number(2, 4) + big_endian('A' << 24, 4);
  return order + number(42, 2) + number(8, 4) + number(2, 2) + maker + number(0x112, 2) +
         number(3, 2) + number(1, 4) + number(orientation, 2) + number(0, 2) + number(0, 4);
}
