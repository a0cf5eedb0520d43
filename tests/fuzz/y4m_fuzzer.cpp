// Any bytes give whole frames that lie within them, then the end or BadInput.
//
// clang++ -std=c++17 -O1 -fsanitize=fuzzer,address,undefined -Isrc THIS_FILE

#include <cstdlib>
#include <vector>

#include "7_frontier/32_realtime_video_processing/y4m.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  std::vector<uint8_t> bytes(data, data + size);
  try {
    ladder::Y4mReader reader(ladder::File(fmemopen(bytes.data(), size, "rb")), "");
    const ladder::VideoFormat& video = reader.format();
    if (video.width < 1 || video.height < 1 || video.luma_bytes() > ladder::most_image_pixels ||
        video.tags.find('\n') != std::string::npos) {
      std::abort();
    }
    // A read stops at the end of the input, so a huge frame needs no more room than that.
    std::vector<uint8_t> frame(std::min(video.frame_bytes(), size));
    for (size_t total = 0; reader.read(frame.data());) {
      total += video.frame_bytes();
      if (total > size) std::abort();
    }
  } catch (const ladder::BadInput&) {
    return 0;
  }
  return 0;
}
