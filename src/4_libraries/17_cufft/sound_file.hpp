// Reads WAV and FLAC files with libsndfile: build with -DLADDER_WITH_SNDFILE -lsndfile. Without
// those, a program still builds, and read_sound says what is missing.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "../../common/files.hpp"
#include "../../common/status.hpp"
#include "../../common/text.hpp"
#include "sound.hpp"

#ifdef LADDER_WITH_SNDFILE
#include <sndfile.h>

namespace ladder {
namespace sound_file {

constexpr size_t most_bytes = size_t{512} << 20, most_samples = size_t{1} << 29;
constexpr int highest_rate = 100'000'000;

// A file in memory, opened by libsndfile. It is told that the file is `length` bytes long.
class Opened {
 public:
  Opened(std::string_view bytes, sf_count_t length) : bytes_(bytes), length_(length) {
    SF_VIRTUAL_IO calls{tell_length, seek, read, /*write=*/nullptr, tell};
    file_.reset(sf_open_virtual(&calls, SFM_READ, &info_, this));
    if (file_) return;
    if (sf_error(nullptr) == SF_ERR_UNRECOGNISED_FORMAT) {
      throw BadInput("it is not a WAV or FLAC file");
    }
    throw BadInput(format("the file is cut short, damaged or in an unknown encoding: %s",
                          sf_strerror(nullptr)));
  }
  Opened(const Opened&) = delete;
  Opened& operator=(const Opened&) = delete;

  SNDFILE* file() const { return file_.get(); }
  const SF_INFO& info() const { return info_; }
  int container() const { return info_.format & SF_FORMAT_TYPEMASK; }

  // The size that a WAV file's header gives for a chunk.
  uint32_t chunk_size(std::string_view id) const {
    SF_CHUNK_INFO chunk{};
    if (const auto* found = find_chunk(id)) sf_get_chunk_size(found, &chunk);
    return chunk.datalen;
  }

  // The 16-bit number at byte `at` of the first 16 in a WAV file's "fmt " chunk.
  unsigned format_field(int at) const {
    uint8_t fields[16] = {};
    SF_CHUNK_INFO chunk{"", 0, sizeof fields, fields};
    if (const auto* found = find_chunk("fmt ")) sf_get_chunk_data(found, &chunk);
    return is_big_endian() ? fields[at] << 8 | fields[at + 1] : fields[at + 1] << 8 | fields[at];
  }

  bool is_big_endian() const { return (info_.format & SF_FORMAT_ENDMASK) == SF_ENDIAN_BIG; }

 private:
  const SF_CHUNK_ITERATOR* find_chunk(std::string_view id) const {
    SF_CHUNK_INFO wanted{};
    wanted.id_size = id.copy(wanted.id, id.size());
    return sf_get_chunk_iterator(file(), &wanted);
  }

  static Opened& self(void* opened) { return *static_cast<Opened*>(opened); }
  static sf_count_t tell_length(void* opened) { return self(opened).length_; }
  static sf_count_t tell(void* opened) { return static_cast<sf_count_t>(self(opened).at_); }

  static sf_count_t seek(sf_count_t offset, int from, void* opened) {
    if (from != SEEK_CUR) self(opened).at_ = from == SEEK_END ? tell_length(opened) : 0;
    self(opened).at_ += offset;
    return tell(opened);
  }

  static sf_count_t read(void* to, sf_count_t count, void* opened) {
    Opened& source = self(opened);
    if (source.at_ >= source.bytes_.size()) return 0;
    const size_t copied = source.bytes_.copy(static_cast<char*>(to), count, source.at_);
    source.at_ += copied;
    return static_cast<sf_count_t>(copied);
  }

  std::string_view bytes_;
  sf_count_t length_;
  size_t at_ = 0;
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file_{nullptr, sf_close};
};

constexpr int frame_bytes_field = 12, sample_bits_field = 14;

// libsndfile opens more, but cannot tell when those are cut short, and stops early in some MP3s.
inline void check_format(const Opened& sound) {
  constexpr int mp3 = 0x82;  // SF_FORMAT_MPEG_LAYER_III, from libsndfile 1.1 on
  const int container = sound.container(), channels = sound.info().channels;
  const bool wav =
      container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX || container == SF_FORMAT_RF64;
  if ((sound.info().format & SF_FORMAT_SUBMASK) == mp3) {
    throw BadInput("it holds MP3; convert it to plain WAV or FLAC");
  }
  if (!wav && container != SF_FORMAT_FLAC) throw BadInput("it is not a WAV or FLAC file");
  if (sound.info().samplerate > highest_rate) {
    throw BadInput(format("a sample rate of %d Hz is above 100 MHz", sound.info().samplerate));
  }

  // Programs disagree on what such a header means, and libsndfile would guess.
  const unsigned bits = sound.format_field(sample_bits_field);
  const unsigned frame_bytes = sound.format_field(frame_bytes_field);
  if (bits >= 8 && frame_bytes != channels * ((bits + 7) / 8)) {
    throw BadInput(
        format("%d channel(s) of %u bits contradict a frame of %u bytes; with arecord, "
               "use -f S24_3LE or S32_LE",
               channels, bits, frame_bytes));
  }
}

// A program that writes to a pipe cannot go back to fill in the sizes, and leaves huge ones.
inline bool has_placeholder_sizes(const Opened& wav) {
  const uint32_t size = wav.chunk_size("data");
  const uint32_t frame_bytes = std::max(1u, wav.format_field(frame_bytes_field));
  const uint32_t sox = 0x7ffff000 / frame_bytes * frame_bytes;
  constexpr uint32_t arecord = 0x80000000, gstreamer = 0x7fff0000;
  return wav.chunk_size(wav.is_big_endian() ? "RIFX" : "RIFF") >= size &&
         (size == sox || size == arecord || size == gstreamer || size == INT32_MAX ||
          size == UINT32_MAX);
}

// libsndfile fits a WAV file's header to the file's length without a word. So if more length would
// give more frames, the header promised more.
inline void check_wav_is_whole(const Opened& wav, std::string_view bytes) {
  if (has_placeholder_sizes(wav)) return;
  constexpr size_t longest_block = 1 << 16;
  const Opened longer(bytes, static_cast<sf_count_t>(bytes.size() + longest_block));
  if (longer.info().frames > wav.info().frames) {
    throw BadInput("the file is cut short: its header promises more samples than it holds");
  }
}

inline std::vector<float> read_samples(const Opened& sound) {
  const auto check_length = [&](size_t frames) {
    if (frames <= most_samples / sound.info().channels) return;
    throw BadInput(format("it is too long: the limit is %zu samples", most_samples));
  };
  // A FLAC file that was written to a pipe promises nothing.
  const size_t promised = sound.info().frames == SF_COUNT_MAX ? 0 : sound.info().frames;
  check_length(promised);

  std::vector<float> samples, block(size_t{1024} * sound.info().channels);
  while (true) {
    const sf_count_t count = sf_read_float(sound.file(), block.data(), block.size());
    if (sf_error(sound.file())) {
      throw BadInput(format("the file is cut short or damaged: %s", sf_strerror(sound.file())));
    }
    if (count <= 0) break;
    samples.insert(samples.end(), block.begin(), block.begin() + count);
    check_length(samples.size() / sound.info().channels);
  }
  if (const size_t frames = samples.size() / sound.info().channels; frames < promised) {
    throw BadInput(format("the file is cut short: it holds %zu of %zu samples", frames, promised));
  }
  return samples;
}

// A sound of at least one frame.
inline Sound decode(std::string_view bytes) {
  const Opened opened(bytes, static_cast<sf_count_t>(bytes.size()));
  check_format(opened);
  if (opened.container() != SF_FORMAT_FLAC) check_wav_is_whole(opened, bytes);

  Sound sound{opened.info().samplerate, opened.info().channels, read_samples(opened)};
  sound.samples.resize(sound.frames() * sound.channels);  // a recording may stop inside a frame
  if (sound.frames() == 0) throw BadInput("there are no samples");
  for (size_t i = 0; i < sound.samples.size(); ++i) {
    if (std::isfinite(sound.samples[i])) continue;
    throw BadInput(format("sample %zu is not a finite number", i));
  }
  return sound;
}

}  // namespace sound_file

inline Sound read_sound(const std::string& path) {
  const std::vector<uint8_t> bytes = read_file(path, sound_file::most_bytes);
  try {
    return sound_file::decode({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  } catch (const BadInput& refusal) {
    throw BadInput(path + ": " + refusal.what());
  }
}

}  // namespace ladder

#else

namespace ladder {

inline Sound read_sound(const std::string& path) {
  throw CannotRun("reading " + path +
                  " needs libsndfile: install libsndfile1-dev and build again (by hand, add "
                  "-DLADDER_WITH_SNDFILE -lsndfile)");
}

}  // namespace ladder

#endif
