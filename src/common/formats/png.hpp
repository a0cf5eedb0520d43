// Reads and writes PNG files with libpng: link with -lpng.
#pragma once

#include <png.h>

#include <cstddef>
#include <new>
#include <string>
#include <string_view>
#include <utility>

#include "../files.hpp"
#include "../status.hpp"
#include "../text.hpp"
#include "exif.hpp"
#include "pixels.hpp"

namespace ladder {
namespace png {

inline bool has_signature(std::string_view file) { return file.substr(0, 4) == "\x89PNG"; }

// libpng's state for one file. Its errors become exceptions.
class Decoder {
 public:
  explicit Decoder(std::string_view file) : unread_(file) {
    png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, refuse, ignore_warning);
    info_ = png_create_info_struct(png_);
    if (!info_) throw std::bad_alloc();
    png_set_read_fn(png_, &unread_, read_bytes);
    png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
#ifdef PNG_IGNORE_ADLER32  // some writers get it wrong, and the chunks' CRCs cover the same data
    png_set_option(png_, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
#endif
    // Our own limits take the place of libpng's.
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(png_, file.size());
    // Of the chunks that do not hold pixels, only Exif's is worth unpacking.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, /*all of them*/ -1);
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_AS_DEFAULT,
                                reinterpret_cast<png_const_bytep>("eXIf"), 1);
  }
  ~Decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  Image decode() {
    png_read_info(png_, info_);
    const size_t width = png_get_image_width(png_, info_);
    const size_t height = png_get_image_height(png_, info_);
    check_image_size(width, height);
    if (unread_.rfind("IEND") == unread_.npos) refuse(png_, cut_off);  // spares a long decoding

    png_set_expand(png_);  // palettes, 1 to 4 bits, and a clear colour
    png_set_scale_16(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    Image image = empty_image(width, height, png_get_channels(png_, info_));
    for (int pass = 0; pass < passes; ++pass) {
      for (size_t y = 0; y < height; ++y) png_read_row(png_, grow_to_row(image, y), nullptr);
    }
    png_read_end(png_, info_);  // Exif data may also follow the pixels
    return exif::upright(std::move(image), exif::orientation(exif_data()));
  }

 private:
  static constexpr const char* cut_off = "the file is cut off";

  [[noreturn]] static void refuse(png_structp, const char* cause) {
    throw BadInput(format("the PNG cannot be decoded: %s", cause));
  }

  static void ignore_warning(png_structp, const char*) {}

  static void read_bytes(png_structp png, png_bytep to, size_t length) {
    auto& unread = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (length > unread.size()) refuse(png, cut_off);
    unread.copy(reinterpret_cast<char*>(to), length);
    unread.remove_prefix(length);
  }

  std::string_view exif_data() const {
    png_bytep data = nullptr;
    png_uint_32 length = 0;
    png_get_eXIf_1(png_, info_, &length, &data);
    return {reinterpret_cast<const char*>(data), length};
  }

  std::string_view unread_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
};

// The upright image, with as many channels as the file needs, scaled to 8 bits.
inline Image decode(std::string_view file) { return Decoder(file).decode(); }

inline std::string encode(const Image& image) {
  check_image_size(image.width, image.height);
  if (image.channels < 1 || image.channels > 4 ||
      image.pixels.size() != static_cast<size_t>(image.width) * image.height * image.channels) {
    throw Fault(format("%zu bytes are not a %dx%d image with %d channels", image.pixels.size(),
                       image.width, image.height, image.channels));
  }
  constexpr png_uint_32 formats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                     PNG_FORMAT_RGBA};
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.width = image.width;
  header.height = image.height;
  header.format = formats[image.channels - 1];

  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string file(length, '\0');
  if (!png_image_write_to_memory(&header, file.data(), &length, /*convert_to_8_bit=*/0,
                                 image.pixels.data(), /*row_stride=*/0, /*colormap=*/nullptr)) {
    throw Fault(format("a PNG cannot be encoded: %s", header.message));
  }
  file.resize(length);
  return file;
}

}  // namespace png

inline void write_png(const std::string& path, const Image& image) {
  write_file(path, png::encode(image));
}

}  // namespace ladder
