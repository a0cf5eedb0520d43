// Any bytes give a well-formed sound or BadInput.
//
// clang++ -std=c++17 -O1 -fsanitize=fuzzer,address,undefined -Isrc -DLADDER_WITH_SNDFILE THIS_FILE
//     -lsndfile

#include <cstdlib>

#include "4_libraries/17_cufft/sound_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    const ladder::Sound sound =
        ladder::sound_file::decode({reinterpret_cast<const char*>(data), size});
    if (sound.frames() == 0 || sound.sample_rate < 1) std::abort();
    for (const float sample : sound.mono()) {
      if (!std::isfinite(sample)) std::abort();
    }
  } catch (const ladder::BadInput&) {  // NOLINT(bugprone-empty-catch): a refusal is right
  }
  return 0;
}
