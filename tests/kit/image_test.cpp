#include "common/formats/image.hpp"

#include <gtest/gtest.h>

#include <cstdio>
#include <string>
#include <vector>

#include "6_special_topics/30_image_processing_project/pictures.hpp"
#include "common/formats/alpha.hpp"
#include "common/random.hpp"
#include "image_files.hpp"

namespace {

using namespace std::string_literals;
using ladder::decode_image;
using ladder::Image;
using Bytes = std::vector<uint8_t>;

Image noise(int width, int height, int channels) {
  const size_t bytes = static_cast<size_t>(width) * height * channels;
  return {width, height, channels, ladder::random_integers<uint8_t>(bytes, 1, 0, 255)};
}

std::string jpeg_claiming(int side, const JpegSettings& adjust = nullptr) {
  std::string file = jpeg_of(noise(8, 8, 3), adjust);
  const size_t frame = file.find("\0\x11\x08\0\x08\0\x08"s);
  return file.replace(frame + 3, 4, big_endian(side, 2) + big_endian(side, 2));
}

void progressive(jpeg_compress_struct& jpeg) { jpeg_simple_progression(&jpeg); }

void expect_near(const Image& image, const Image& expected, int levels) {
  ASSERT_EQ(image.width, expected.width);
  ASSERT_EQ(image.pixels.size(), expected.pixels.size());
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    ASSERT_NEAR(image.pixels[i], expected.pixels[i], levels) << i;
  }
}

void expect_refusal(const std::string& file, const std::string& cause) {
  try {
    decode_image(file, 4);
    ADD_FAILURE() << "accepted, but expected: " << cause;
  } catch (const ladder::BadInput& refusal) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, refusal.what());
  }
}

TEST(Image, PngSurvivesARoundTrip) {
  const std::string path = testing::TempDir() + "ladder_round_trip.png";
  for (int channels = 1; channels <= 4; ++channels) {
    for (const Image& image : {noise(1, 1, channels), noise(37, 5, channels)}) {
      ladder::write_png(path, image);
      const Image back = ladder::read_image(path, channels);
      EXPECT_EQ(back.width, image.width);
      EXPECT_EQ(back.pixels, image.pixels);
    }
  }
  std::remove(path.c_str());
  EXPECT_THROW(ladder::read_image(path, 4), ladder::BadInput);
}

TEST(Image, ReadsPalettesBitsAndDeepSamples) {
  const std::string colours = chunk("PLTE", "abcdef") + chunk("tRNS", "\x07");
  EXPECT_EQ(decode_image(png_of({2, 1, 8, palette}, "\1\0"s, colours), 4).pixels,
            (Bytes{'d', 'e', 'f', 255, 'a', 'b', 'c', 7}));
  EXPECT_EQ(decode_image(png_of({3, 1, 1, grey}, "\xa0"), 1).pixels, (Bytes{255, 0, 255}));
  EXPECT_EQ(decode_image(png_of({1, 1, 16, grey_alpha}, "aabb"), 4).pixels,
            (Bytes{'a', 'a', 'a', 'b'}));
  EXPECT_EQ(decode_image(png_of({1, 1, 16, grey}, "\x01\xf0"), 1).pixels,
            decode_image("P2 1 1 65535 496", 1).pixels);
}

TEST(Image, ReadsAnInterlacedPng) {
  EXPECT_EQ(decode_image(png_of({3, 2, 8, grey, /*interlaced=*/true}, "\1|\3|\2|\4\5\6"), 1).pixels,
            (Bytes{1, 2, 3, 4, 5, 6}));
}

TEST(Image, ReadsAPngWithQuirks) {
  const PngHeader dot{1, 1, 8, grey};
  const std::string data = deflated("\0a"s), without_sum = data.substr(0, data.size() - 4);
  for (const std::string& file : {
           png_of(dot, "a") + "trailer",
           png_of(dot, "a|b"),
           png_of(dot, "a", chunk("gAMA", big_endian(100000, 4)) + chunk("iCCP", "damaged")),
           png_of(dot, "a", chunk("eXIf", "MM, damaged")),
           png_of(dot, "a", chunk("prVt", std::string(9 << 20, 'x'))),
           png_of_chunks(dot, chunk("IDAT", data.substr(0, 3)) + chunk("IDAT", data.substr(3))),
#ifdef PNG_IGNORE_ADLER32
           png_of_chunks(dot, chunk("IDAT", without_sum + "sum.")),
#endif
       }) {
    EXPECT_EQ(decode_image(file, 1).pixels, Bytes{'a'});
  }
}

// Each file holds a clear pixel, then a black one.
TEST(Image, ShowsEveryKindOfTransparencyOnWhite) {
  for (const std::string& file : {
           png_of({2, 1, 8, rgba}, "abc\0\0\0\0\xff"s),
           png_of({2, 1, 16, rgba}, "aabbcc\0\0\0\0\0\0\0\0\xff\xff"s),
           png_of({2, 1, 8, grey_alpha}, "a\0\0\xff"s),
           png_of({2, 1, 16, grey_alpha}, "aa\0\0\0\0\xff\xff"s),
           png_of({2, 1, 1, palette}, "\x40", chunk("PLTE", "abc\0\0\0"s) + chunk("tRNS", "\0"s)),
           png_of({2, 1, 2, grey}, "\x40", chunk("tRNS", "\0\1"s)),
           png_of({2, 1, 16, grey}, "\0\1\0\0"s, chunk("tRNS", "\0\1"s)),
           png_of({2, 1, 8, rgb}, "abc\0\0\0"s, chunk("tRNS", "\0a\0b\0c"s)),
       }) {
    EXPECT_EQ(decode_image(file, 1).pixels, (Bytes{255, 0}));
    EXPECT_EQ(decode_image(file, 3).pixels, (Bytes{255, 255, 255, 0, 0, 0}));
    const Bytes kept = decode_image(file, 4).pixels;
    EXPECT_EQ((Bytes{kept[3], kept[7]}), (Bytes{0, 255}));
  }
}

TEST(Image, BlendsPartlyClearPixelsWithWhite) {
  const Image image = noise(31, 9, 4), shown = decode_image(ladder::png::encode(image), 3);
  for (size_t i = 0; i < shown.pixels.size(); ++i) {
    const double alpha = image.pixels[i / 3 * 4 + 3] / 255.0;
    const double colour = image.pixels[i / 3 * 4 + i % 3];
    ASSERT_NEAR(shown.pixels[i], alpha * colour + (1 - alpha) * 255, 0.5);
  }
}

TEST(Image, ConvertsChannels) {
  EXPECT_EQ(decode_image("P3 1 1 255 255 0 0", 2).pixels, (Bytes{76, 255}));
  EXPECT_EQ(decode_image("P2 1 1 255 9", 4).pixels, (Bytes{9, 9, 9, 255}));
}

TEST(Image, ReadsEveryKindOfJpeg) {
  const Image image = noise(19, 11, 3);
  for (const JpegSettings& kind : std::vector<JpegSettings>{
           nullptr,
           progressive,
           [](auto& jpeg) { jpeg.restart_interval = 1; },
           [](auto& jpeg) { jpeg_set_colorspace(&jpeg, JCS_RGB); },
           [](auto& jpeg) { jpeg.JFIF_major_version = 3; },
       }) {
    expect_near(decode_image(jpeg_of(image, kind) + "trailer", 3), image, 4);
  }
  expect_near(decode_image(jpeg_of(noise(19, 11, 1)), 1), noise(19, 11, 1), 2);

  std::string padded = jpeg_of(image);
  expect_near(decode_image(padded.insert(padded.find("\xff\xdb"), "padding"), 3), image, 4);
}

TEST(Image, TurnsInksIntoColours) {
  const Image inks{1, 1, 4, {255, 100, 0, 204}};  // no cyan, all the yellow, and a fifth of black
  for (const J_COLOR_SPACE space : {JCS_CMYK, JCS_YCCK}) {
    const std::string file = jpeg_of(inks, [&](auto& jpeg) { jpeg_set_colorspace(&jpeg, space); });
    expect_near(decode_image(file, 4), {1, 1, 4, {204, 80, 0, 255}}, 2);
  }
}

TEST(Image, TurnsEveryOrientationUpright) {
  const std::vector<std::string> shown{"07AKUZ", "A70ZUK", "ZUKA70", "KUZ07A",
                                       "0K7UAZ", "K0U7ZA", "ZAU7K0", "AZ7U0K"};
  const auto picture = [&](int orientation) {
    const std::string& levels = shown[orientation - 1];
    return Image{
        orientation < 5 ? 3 : 2, orientation < 5 ? 2 : 3, 1, {levels.begin(), levels.end()}};
  };
  const PngHeader header{3, 2, 8, grey};
  const auto segment = [](const std::string& data) {
    return "\xff\xe1" + big_endian(2 + data.size(), 2) + data;
  };
  for (int orientation = 1; orientation <= 8; ++orientation) {
    for (const char* order : {"MM", "II"}) {
      SCOPED_TRACE(order + std::to_string(orientation));
      const std::string exif = exif_of(orientation, order), notes = chunk("eXIf", exif);
      expect_near(decode_image(png_of(header, "07A|KUZ", notes), 1), picture(orientation), 0);
      expect_near(decode_image(png_of(header, "07A|KUZ", "", notes), 1), picture(orientation), 0);
      const std::string segments = segment("other notes") + segment("Exif\0\0"s + exif);
      expect_near(decode_image(jpeg_of(picture(1)).insert(2, segments), 1), picture(orientation),
                  2);
    }
  }
  const std::string senseless = chunk("eXIf", exif_of(9, "MM"));
  expect_near(decode_image(png_of(header, "07A|KUZ", senseless), 1), picture(1), 0);
}

TEST(Image, ReadsTheLongestSide) {
  for (const Image& image : {noise(65535, 1, 1), noise(1, 65535, 1)}) {
    EXPECT_EQ(decode_image(ladder::png::encode(image), 1).pixels, image.pixels);
  }
  EXPECT_EQ(decode_image(jpeg_of(noise(65500, 1, 1)), 1).width, 65500);
}

TEST(Image, RefusesEveryCutOffFile) {
  const Image image = noise(9, 7, 3);
  for (const std::string& file :
       {ladder::png::encode(image), jpeg_of(image), jpeg_of(image, progressive)}) {
    for (size_t length = 4; length < file.size(); ++length) {
      expect_refusal(file.substr(0, length), "cut off");
    }
  }
}

TEST(Image, NamesWhatIsWrong) {
  expect_refusal("", "empty");
  expect_refusal("GIF89a", "not a PNG, JPEG or PNM");
  expect_refusal(png_of({60000, 60000, 8, grey}, "a"), "too large");
  expect_refusal(png_of({65536, 1, 8, grey}, "a"), "too large");
  expect_refusal(png_of({INT32_MAX, INT32_MAX, 8, grey}, "a"), "too large");
  expect_refusal(png_of({9000, 9000, 8, grey}, "a"), "Not enough image data");
  expect_refusal(png_of({2, 2, 8, grey}, "ab"), "Not enough image data");
  expect_refusal(jpeg_claiming(60000), "too large");
  expect_refusal(jpeg_claiming(65501), "65500 pixels");
  expect_refusal(jpeg_claiming(9000), "premature end");
  expect_refusal(jpeg_claiming(9000, progressive), "premature end");
  expect_refusal(jpeg_of(noise(8, 8, 2)), "2 components");

  std::string png = png_of({1, 1, 8, grey}, "a", chunk("tEXt", "Title\0a"s));
  expect_refusal(png.replace(png.find("Title"), 1, "t"), "CRC error");
  std::string jpeg = jpeg_of(noise(8, 8, 3));
  expect_refusal(jpeg.substr(0, jpeg.size() - 40) + "\xff\xd9", "premature end");
  expect_refusal(std::string(jpeg).replace(jpeg.find("\xff\xc0"), 2, "\xff\xc9"), "arithmetic");
  expect_refusal(jpeg.replace(jpeg.find("\xff\xc4") + 5, 2, "\xf0\xf0"), "Huffman");
}

TEST(Image, AMutatedFileIsWholeOrRefused) {
  ladder::Random random(2);
  for (const std::string& original :
       {ladder::png::encode(noise(9, 7, 4)), jpeg_of(noise(9, 7, 3)), "P3 1 2 99 1 2 3 4 5 6\n"s}) {
    for (int round = 0; round < 500; ++round) {
      std::string file = original;
      file[random.bits() % file.size()] = static_cast<char>(random.bits());
      try {
        const Image image = decode_image(file, 3);
        ASSERT_EQ(image.pixels.size(), size_t{3} * image.width * image.height);
      } catch (const ladder::BadInput& refusal) {
        ASSERT_EQ(std::string(refusal.what()).find('\n'), std::string::npos);
      }
    }
  }
}

TEST(Alpha, ColoursAreScaledAndRestored) {
  using ladder::divided_by_alpha, ladder::multiplied_by_alpha;
  const Image scaled = multiplied_by_alpha({3, 1, 4, {9, 8, 7, 255, 255, 100, 0, 51, 9, 8, 7, 0}});
  EXPECT_EQ(scaled.pixels, (Bytes{9, 8, 7, 255, 51, 20, 0, 51, 0, 0, 0, 0}));
  EXPECT_EQ(divided_by_alpha(scaled).pixels, (Bytes{9, 8, 7, 255, 255, 100, 0, 51, 0, 0, 0, 0}));
  EXPECT_EQ(divided_by_alpha({1, 1, 4, {52, 0, 0, 51}}).pixels[0], 255);
}

TEST(Alpha, ClearPixelsDoNotDarkenAContactSheet) {
  Image stripes{600, 1, 4, Bytes(4 * 600)};
  for (int x = 0; x < 600; x += 2) std::fill_n(&stripes.pixels[4 * x], 4, 255);
  const Bytes sheet = contact_sheet({stripes}).pixels;
  EXPECT_EQ(Bytes(sheet.begin(), sheet.begin() + 4), (Bytes{255, 255, 255, 127}));
}

}  // namespace
