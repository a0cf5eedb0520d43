#include "4_libraries/17_cufft/sound_file.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include "common/random.hpp"

namespace {

using Samples = std::vector<float>;

std::string bytes(uint64_t value, int length) {
  std::string text;
  for (; length > 0; --length, value >>= 8) text += static_cast<char>(value);
  return text;
}

std::string chunk(const std::string& id, const std::string& contents) {
  return id + bytes(contents.size(), 4) + contents + std::string(contents.size() % 2, '\0');
}

std::string fields(int code, int channels, int bits) {
  const int frame = channels * ((bits + 7) / 8);
  return bytes(code, 2) + bytes(channels, 2) + bytes(8000, 4) + bytes(8000 * frame, 4) +
         bytes(frame, 2) + bytes(bits, 2);
}

std::string extensible_fields(int code, int channels, int bits) {
  return fields(0xfffe, channels, bits) + bytes(22, 2) + bytes(bits, 2) + bytes(0, 4) +
         bytes(code, 4) + bytes(0x00100000, 4) + bytes(0x719b3800aa000080, 8);
}

std::string riff(const std::string& chunks) { return chunk("RIFF", "WAVE" + chunks); }

std::string file(const std::string& format, const std::string& data) {
  return riff(chunk("fmt ", format) + chunk("data", data));
}

std::string with_sizes(std::string wav, uint32_t riff_size, uint32_t data_size) {
  return wav.replace(4, 4, bytes(riff_size, 4))
      .replace(wav.find("data") + 4, 4, bytes(data_size, 4));
}

std::string rf64(const std::string& data, uint64_t data_size) {
  const std::string sizes =
      bytes(72 + data_size, 8) + bytes(data_size, 8) + bytes(data_size / 2, 8) + bytes(0, 4);
  const std::string wav =
      riff(chunk("ds64", sizes) + chunk("fmt ", fields(1, 1, 16)) + chunk("data", data));
  return with_sizes(wav, UINT32_MAX, UINT32_MAX).replace(0, 4, "RF64");
}

// The levels in a 16-bit file of libsndfile's own making.
std::string written(int format, const std::vector<short>& levels) {
  const std::string path = testing::TempDir() + "ladder_sound_" + std::to_string(getpid());
  SF_INFO info{0, 8000, 1, format | SF_FORMAT_PCM_16, 0, 0};
  SNDFILE* sound = sf_open(path.c_str(), SFM_WRITE, &info);
  sf_write_short(sound, levels.data(), levels.size());
  sf_close(sound);
  const std::vector<uint8_t> contents = ladder::read_file(path, 1 << 20);
  std::remove(path.c_str());
  return {contents.begin(), contents.end()};
}

Samples read(const std::string& text) { return ladder::sound_file::decode(text).samples; }

void expect_refusal(const std::string& text, const std::string& cause) {
  try {
    read(text);
    ADD_FAILURE() << "accepted a file with: " << cause;
  } catch (const ladder::BadInput& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, error.what());
  }
}

const std::string stereo = file(fields(1, 2, 16), bytes(0x4000, 2) + bytes(0x8000, 2));

TEST(Sound, MixesStereo) {
  const ladder::Sound sound = ladder::sound_file::decode(stereo);
  EXPECT_EQ(sound.sample_rate, 8000);
  EXPECT_EQ(sound.samples, (Samples{0.5, -1}));
  EXPECT_EQ(sound.mono(), (Samples{-0.25}));
}

TEST(Sound, ReadsEveryEncodingInBothHeaders) {
  for (const auto header : {fields, extensible_fields}) {
    EXPECT_EQ(read(file(header(1, 1, 8), bytes(0xc08000, 3))), (Samples{-1, 0, 0.5}));
    EXPECT_EQ(read(file(header(1, 1, 20), bytes(0xc00000, 3))), (Samples{-0.5}));
    EXPECT_EQ(read(file(header(1, 1, 24), bytes(0xffffff, 3))), (Samples{-0x1p-23}));
    EXPECT_EQ(read(file(header(1, 1, 32), bytes(0x20000000, 4))), (Samples{0.25}));
    EXPECT_EQ(read(file(header(3, 1, 32), bytes(0xbfc00000, 4))), (Samples{-1.5}));
    EXPECT_EQ(read(file(header(3, 1, 64), bytes(0x3fe0000000000000, 8))), (Samples{0.5}));
    EXPECT_EQ(read(file(header(7, 1, 8), bytes(0x80ff, 2))),
              (Samples{0, 32124 / 32768.0f}));                                             // mu-law
    EXPECT_EQ(read(file(header(6, 1, 8), bytes(0x2a, 1))), (Samples{-32256 / 32768.0f}));  // A-law
  }
}

TEST(Sound, SkipsOtherChunksOfAnySize) {
  const std::string format = chunk("fmt ", fields(1, 1, 24) + bytes(0, 2));
  const std::string data = chunk("data", bytes(0x400000, 3)), odd = chunk("LIST", "odd");
  EXPECT_EQ(read(riff(odd + format + chunk("JUNK", "") + odd + data + odd)), (Samples{0.5}));
  EXPECT_EQ(read(riff(format + data) + "a trailer"), (Samples{0.5}));
}

TEST(Sound, ReadsWhatProgramsWriteToAPipe) {
  const std::string six_byte_frames = file(fields(1, 2, 24), bytes(0xc00000400000, 6));
  for (const uint32_t size : {/*sox*/ 0x7fffeffcu, /*arecord*/ 0x80000000u, 0x7fff0000u}) {
    const std::string piped = with_sizes(six_byte_frames, size + 36, size);
    EXPECT_EQ(read(piped), (Samples{0.5, -0.5}));
    EXPECT_EQ(read(piped + "half"), (Samples{0.5, -0.5}));  // stopped inside a frame
  }
  EXPECT_EQ(read(with_sizes(stereo, 0x7ffff024, 0x7ffff000)), read(stereo));
  EXPECT_EQ(read(with_sizes(stereo, UINT32_MAX, UINT32_MAX)), read(stereo));
}

TEST(Sound, RefusesOtherHugeSizes) {
  expect_refusal(with_sizes(stereo, 40, UINT32_MAX), "cut short");
  expect_refusal(with_sizes(stereo, 3'000'000'036, 3'000'000'000), "cut short");
  expect_refusal(rf64("abcd", 5'000'000'000), "cut short");
}

TEST(Sound, ReadsEveryContainerAndRefusesEveryTruncation) {
  const Samples expected{0.5, -1, 0.25};
  EXPECT_EQ(read(rf64(bytes(0x200080004000, 6), 6)), expected);
  for (const int format :
       std::initializer_list<int>{SF_FORMAT_WAV, SF_FORMAT_WAVEX, SF_FORMAT_RF64,
                                  int{SF_FORMAT_WAV} | SF_ENDIAN_BIG, SF_FORMAT_FLAC}) {
    const std::string whole = written(format, {0x4000, -0x8000, 0x2000});
    EXPECT_EQ(read(whole), expected);
    for (size_t length = 0; length < whole.size(); ++length) {
      EXPECT_THROW(read(whole.substr(0, length)), ladder::BadInput) << format << " " << length;
    }
    expect_refusal(whole.substr(0, whole.size() - 1), "cut short");
  }
}

TEST(Sound, RefusesAFlacFileThatPromisesTooMuch) {
  constexpr size_t frame_count_at = 22;
  std::string flac = written(SF_FORMAT_FLAC, {1, 2, 3});
  flac[frame_count_at] = 0x7f;
  expect_refusal(flac, "too long");
}

TEST(Sound, RefusesContradictionsAndOtherEncodings) {
  expect_refusal(chunk("RIFF", "AVI LIST"), "not a WAV or FLAC file");
  expect_refusal(written(SF_FORMAT_AIFF, {1, 2}), "not a WAV or FLAC file");
  expect_refusal(file("tiny", "ab"), "damaged");
  expect_refusal(file(fields(0x1234, 1, 16), "ab"), "unknown encoding");
  expect_refusal(file(fields(1, 0, 16), "ab"), "Channel count is zero");
  expect_refusal(file(fields(1, 1, 16), ""), "no samples");
  expect_refusal(file(fields(1, 1, 16).replace(4, 4, bytes(0, 4)), "ab"), "damaged");
  expect_refusal(file(fields(1, 1, 16).replace(4, 4, bytes(1 << 30, 4)), "ab"), "sample rate");
  expect_refusal(file(fields(1, 1, 24).replace(12, 2, bytes(4, 2)), "abcd"), "contradict");
  expect_refusal(file(fields(3, 1, 32), bytes(0x7fc00000, 4)), "finite");
}

TEST(Sound, RandomSoundsSurviveARoundTrip) {
  ladder::Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const int channels = random.integer(1, 6), width = random.integer(2, 3);
    const int64_t full_scale = int64_t{1} << (8 * width - 1);
    Samples expected(channels * random.integer(1, 9));
    std::string data;
    for (float& sample : expected) {
      const int64_t level = random.integer(-full_scale, full_scale - 1);
      sample = static_cast<float>(level) / full_scale;
      data += bytes(level, width);
    }
    EXPECT_EQ(read(file(fields(1, channels, 8 * width), data)), expected);
  }
}

TEST(Sound, DamagedFilesAreReadOrRefused) {
  ladder::Random random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = file(extensible_fields(3, 2, 32), std::string(16, '='));
    text[random.integer(0, text.size() - 1)] = static_cast<char>(random.bits());
    try {
      for (const float sample : read(text)) EXPECT_TRUE(std::isfinite(sample));
    } catch (const ladder::BadInput&) {  // NOLINT(bugprone-empty-catch): a refusal is right
    }
  }
}

}  // namespace
