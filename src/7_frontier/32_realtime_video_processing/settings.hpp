// What the stages are to do. The kernels and the CPU reference share this and nothing else.
#pragma once

#include "y4m.hpp"

// The denoiser's history has four fractional bits, or small corrections would round to nothing.
constexpr int history_scale = 16;

constexpr int cell_size = 8;  // motion is found in cells of 8 x 8 pixels
constexpr float tint = 0.4f;  // how far a moving cell's colour goes towards green

constexpr float blur_sigma = 2;  // sharpening adds back what a Gaussian of this width removes
constexpr int blur_reach = 8;    // beyond four sigma its weights no longer matter

struct Settings {
  int motion_threshold = 12;  // a cell moves if its luma changes by more than this, on average
  float sharpen = 0;
};

// Luma is a weighted sum of red, green and blue. U and V are what blue and red have beyond it.
struct ColourSpace {
  // Y4M does not name the weights. Like a player, take BT.709 for high definition, else BT.601.
  explicit ColourSpace(const ladder::VideoFormat& video)
      : red_weight(video.height >= 720 ? 0.2126f : 0.299f),
        blue_weight(video.height >= 720 ? 0.0722f : 0.114f),
        green_weight(1 - red_weight - blue_weight),
        black(video.full_range ? 0 : 16),
        luma_range(video.full_range ? 255 : 219),
        chroma_range(video.full_range ? 255 : 224) {}

  float red_weight, blue_weight, green_weight;
  float black, luma_range, chroma_range;
};
