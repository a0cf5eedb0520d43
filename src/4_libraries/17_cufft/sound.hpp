// A sound in memory.
#pragma once

#include <cstddef>
#include <vector>

namespace ladder {

struct Sound {
  size_t frames() const { return samples.size() / channels; }

  // The mean of the channels.
  std::vector<float> mono() const {
    std::vector<float> mixed(frames());
    for (size_t frame = 0; frame < mixed.size(); ++frame) {
      double sum = 0;
      for (int channel = 0; channel < channels; ++channel) {
        sum += samples[frame * channels + channel];
      }
      mixed[frame] = static_cast<float>(sum / channels);
    }
    return mixed;
  }

  int sample_rate = 0;  // frames a second
  int channels = 1;
  std::vector<float> samples;  // a frame's channels lie together; full scale is -1 to 1
};

}  // namespace ladder
