// Reads JPEG files with libjpeg-turbo: link with -ljpeg.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string_view>
#include <utility>

#include "../status.hpp"
#include "../text.hpp"
#include "exif.hpp"
#include "pixels.hpp"

// These come last: jpeglib.h uses FILE without including it, and jerror.h uses jpeglib.h.
#include <jpeglib.h>
//
#include <jerror.h>

namespace ladder::jpeg {

inline bool has_signature(std::string_view file) { return file.substr(0, 2) == "\xff\xd8"; }

// Files store each ink as the share of light that it lets through, as Photoshop's always have.
inline Image inks_to_rgb(Image image) {
  const size_t count = image.pixels.size() / 4;
  for (size_t i = 0; i < count; ++i) {
    const int black = image.pixels[4 * i + 3];
    for (int c = 0; c < 3; ++c) {
      image.pixels[3 * i + c] = (image.pixels[4 * i + c] * black + 127) / 255;
    }
  }
  image.channels = 3;
  image.pixels.resize(3 * count);
  return image;
}

// libjpeg's state for one file. Its errors become exceptions.
class Decoder {
 public:
  explicit Decoder(std::string_view file) {
    jpeg_.err = jpeg_std_error(&errors_);
    errors_.error_exit = refuse;
    errors_.emit_message = judge_warning;
    jpeg_create_decompress(&jpeg_);
    jpeg_mem_src(&jpeg_, reinterpret_cast<const uint8_t*>(file.data()), file.size());
    jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, /*length_limit=*/0xffff);
  }
  ~Decoder() { jpeg_destroy_decompress(&jpeg_); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  Image decode() {
    jpeg_read_header(&jpeg_, /*require_image=*/TRUE);
    check_image_size(jpeg_.image_width, jpeg_.image_height);
    if (jpeg_.out_color_space == JCS_UNKNOWN) {
      throw BadInput(format("a JPEG of %d components has no known colours", jpeg_.num_components));
    }
    // Arithmetic coding may end early by design, so missing pixels would go unnoticed.
    if (jpeg_.arith_code) {
      throw BadInput("arithmetic-coded JPEGs are not supported; convert it to PNG");
    }
    if (!has_end_marker()) throw BadInput(cut_off);  // spares a long decoding
    const int orientation = exif::orientation(exif_data());

    jpeg_start_decompress(&jpeg_);
    Image image = empty_image(jpeg_.output_width, jpeg_.output_height, jpeg_.output_components);
    while (jpeg_.output_scanline < jpeg_.output_height) {
      uint8_t* row = grow_to_row(image, jpeg_.output_scanline);
      jpeg_read_scanlines(&jpeg_, &row, 1);
    }
    if (jpeg_.out_color_space == JCS_CMYK) image = inks_to_rgb(std::move(image));
    jpeg_finish_decompress(&jpeg_);
    return exif::upright(std::move(image), orientation);
  }

 private:
  static constexpr const char* cut_off = "the JPEG cannot be decoded: the file is cut off";

  [[noreturn]] static void refuse(j_common_ptr jpeg) {
    if (jpeg->err->msg_code == JWRN_JPEG_EOF) throw BadInput(cut_off);
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    throw BadInput(format("the JPEG cannot be decoded: %s", cause));
  }

  // libjpeg only warns of missing data, and invents the pixels. The quirks named here lose none.
  static void judge_warning(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                          code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !harmless) refuse(jpeg);  // the other levels only trace
  }

  static std::string_view view(const uint8_t* bytes, size_t length) {
    return {reinterpret_cast<const char*>(bytes), length};
  }

  bool has_end_marker() const {
    const std::string_view unread = view(jpeg_.src->next_input_byte, jpeg_.src->bytes_in_buffer);
    return unread.rfind("\xff\xd9") != unread.npos;
  }

  std::string_view exif_data() const {
    constexpr std::string_view label("Exif\0\0", 6);
    for (auto* marker = jpeg_.marker_list; marker; marker = marker->next) {
      const std::string_view data = view(marker->data, marker->data_length);
      if (data.substr(0, label.size()) == label) return data.substr(label.size());
    }
    return {};
  }

  jpeg_error_mgr errors_{};
  jpeg_decompress_struct jpeg_{};
};

// The upright image, as grey or RGB.
inline Image decode(std::string_view file) { return Decoder(file).decode(); }

}  // namespace ladder::jpeg
