// YUV4MPEG2 video with 8-bit 4:2:0 frames, one frame at a time, from and to files or pipes.
// A stream is a line of tags, then for each frame the line "FRAME" and the planes Y, U and V.
#pragma once

#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include "../../common/files.hpp"
#include "../../common/formats/pixels.hpp"
#include "../../common/status.hpp"

namespace ladder {

struct VideoFormat {
  int width = 0, height = 0;
  double frames_per_second = 0;  // 0 if the stream does not say
  bool full_range = false;       // luma runs from 0 to 255, not from 16 to 235
  std::string tags;              // all but the size, each after a space, to be written out again

  // U and V have one sample for each 2 x 2 pixels.
  int chroma_width() const { return (width + 1) / 2; }
  int chroma_height() const { return (height + 1) / 2; }
  size_t luma_bytes() const { return static_cast<size_t>(width) * height; }
  size_t chroma_bytes() const { return static_cast<size_t>(chroma_width()) * chroma_height(); }
  size_t frame_bytes() const { return luma_bytes() + 2 * chroma_bytes(); }
};

namespace y4m {

constexpr std::string_view signature = "YUV4MPEG2 ";
constexpr size_t longest_line = 1024;

inline BadInput bad_tag(std::string tag, const char* why) {
  std::replace_if(tag.begin(), tag.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return BadInput(format("the header's tag %.40s %s", tag.c_str(), why));
}

inline uint32_t number_in(const std::string& tag, std::string_view digits) {
  uint32_t number = 0;
  const char *const begin = digits.data(), *const end = begin + digits.size();
  const auto [stop, error] = std::from_chars(begin, end, number);
  if (error != std::errc() || stop != end) throw bad_tag(tag, "needs a whole number below 2^32");
  return number;
}

// `line` is the header after its signature.
inline VideoFormat parse_tags(const std::string& line) {
  VideoFormat video;
  size_t width = 0, height = 0;
  std::istringstream words(line);
  for (std::string tag; words >> tag;) {
    const std::string value = tag.substr(1);
    if (tag[0] == 'W' || tag[0] == 'H') {
      (tag[0] == 'W' ? width : height) = number_in(tag, value);
      continue;
    }
    if (tag[0] == 'F') {
      const size_t colon = value.find(':');
      if (colon == std::string::npos) throw bad_tag(tag, "is not a ratio, such as F30:1");
      const double frames = number_in(tag, value.substr(0, colon));
      const double seconds = number_in(tag, value.substr(colon + 1));
      video.frames_per_second = seconds > 0 ? frames / seconds : 0;
    }
    // The four differ only in where a chroma sample sits among its pixels.
    const bool is_420 =
        tag == "C420" || tag == "C420jpeg" || tag == "C420mpeg2" || tag == "C420paldv";
    if (tag[0] == 'C' && !is_420) {
      throw bad_tag(tag, "is an unsupported pixel format; give ffmpeg `-pix_fmt yuv420p`");
    }
    if (tag == "Im") throw bad_tag(tag, "mixes kinds of interlacing; give ffmpeg `-vf yadif`");
    if (tag == "XCOLORRANGE=FULL") video.full_range = true;
    video.tags += " " + tag;
  }
  if (width == 0 || height == 0) throw BadInput("the header lacks a positive width W or height H");
  check_image_size(width, height);
  video.width = static_cast<int>(width);
  video.height = static_cast<int>(height);
  return video;
}

}  // namespace y4m

// Every refusal is a BadInput that starts with the stream's name.
class Y4mReader {
 public:
  explicit Y4mReader(const std::string& path) : Y4mReader(open(path), path) {}

  // Reads up to the first frame's pixels, so that a video with none is refused here.
  Y4mReader(File file, std::string name) : file_(std::move(file)), name_(std::move(name)) {
    std::setvbuf(file_.get(), nullptr, _IONBF, 0);  // a buffer would hide data from ready()
    read_header();
    if (!start_frame()) refuse("the video has no frames");
    struct stat facts{};
    if (fstat(fileno(file_.get()), &facts) == 0 && S_ISREG(facts.st_mode)) {
      const auto left = static_cast<size_t>(facts.st_size - std::ftell(file_.get()));
      if (left < video_.frame_bytes()) refuse_short_frame(left);
    }
  }

  const VideoFormat& format() const { return video_; }

  // Fills format().frame_bytes() bytes, or returns false at the end of the video.
  bool read(uint8_t* frame) {
    if (frames_ > 0 && !start_frame()) return false;
    const size_t length = std::fread(frame, 1, video_.frame_bytes(), file_.get());
    if (length < video_.frame_bytes()) refuse_short_frame(length);
    ++frames_;
    return true;
  }

  // False while the other end of a pipe has sent nothing more.
  bool ready() const {
    pollfd request{fileno(file_.get()), POLLIN, 0};
    return poll(&request, 1, /*timeout=*/0) != 0;
  }

 private:
  static File open(const std::string& path) {
    File file(std::fopen(path.c_str(), "rb"));
    if (!file) throw file_error("read", path);
    return file;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    if (std::ferror(file_.get())) throw file_error("read", name_);
    throw BadInput(name_ + ": " + cause);
  }

  [[noreturn]] void refuse_short_frame(size_t length) const {
    refuse(ladder::format("frame %zu is cut off after %zu of its %zu bytes", frames_ + 1, length,
                          video_.frame_bytes()));
  }

  // Keeps the newline, so a line without one was cut off or is too long.
  std::string read_line() {
    std::string line;
    while (line.size() < y4m::longest_line && (line.empty() || line.back() != '\n')) {
      const int letter = std::fgetc(file_.get());
      if (letter == EOF) break;
      line += static_cast<char>(letter);
    }
    return line;
  }

  void read_header() {
    const std::string line = read_line();
    if (line.empty()) refuse("it is empty");
    if (line.rfind(y4m::signature, 0) != 0) {
      refuse("it is not a Y4M video; convert it with `ffmpeg -i FILE -pix_fmt yuv420p OUT.y4m`");
    }
    if (line.back() != '\n') refuse("the header is cut off, or longer than 1024 bytes");
    try {
      video_ = y4m::parse_tags(line.substr(y4m::signature.size()));
    } catch (const BadInput& refusal) {
      refuse(refusal.what());
    }
  }

  bool start_frame() {
    const std::string line = read_line();
    if (line.empty() && std::feof(file_.get())) return false;
    if (line == "FRAME\n" || (line.rfind("FRAME ", 0) == 0 && line.back() == '\n')) return true;
    if (std::string_view("FRAME").substr(0, line.size()) == line) refuse_short_frame(0);
    refuse(ladder::format("frame %zu does not start with the line FRAME", frames_ + 1));
  }

  File file_;
  std::string name_;
  VideoFormat video_;
  size_t frames_ = 0;
};

// A file takes its name at finish(), so that name never holds part of a frame.
class Y4mWriter {
 public:
  Y4mWriter(const std::string& path, const VideoFormat& video)
      : path_(path), draft_(draft_path(path)), file_(std::fopen(draft_.c_str(), "wb")) {
    start(video);
  }

  // For a stream that is open already.
  Y4mWriter(File file, const std::string& name, const VideoFormat& video)
      : path_(name), draft_(name), file_(std::move(file)) {
    start(video);
  }

  Y4mWriter(const Y4mWriter&) = delete;
  Y4mWriter& operator=(const Y4mWriter&) = delete;
  ~Y4mWriter() {
    if (draft_ != path_) std::remove(draft_.c_str());
  }

  // Whoever reads a pipe gets each frame at once.
  void write(const uint8_t* frame) {
    const std::string lines = std::exchange(header_, "") + "FRAME\n";
    check(std::fwrite(lines.data(), 1, lines.size(), file_.get()) == lines.size() &&
          std::fwrite(frame, 1, frame_bytes_, file_.get()) == frame_bytes_ &&
          std::fflush(file_.get()) == 0);
  }

  void finish() {
    check(std::fclose(file_.release()) == 0);
    check(draft_ == path_ || std::rename(draft_.c_str(), path_.c_str()) == 0);
  }

 private:
  void start(const VideoFormat& video) {
    check(file_ != nullptr);
    header_ = format("YUV4MPEG2 W%d H%d", video.width, video.height) + video.tags + "\n";
    frame_bytes_ = video.frame_bytes();
  }

  void check(bool written) const {
    if (!written) throw file_error("write", path_);
  }

  std::string path_, draft_;
  File file_;
  std::string header_;  // until the first frame takes it along
  size_t frame_bytes_ = 0;
};

}  // namespace ladder
