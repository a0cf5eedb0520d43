// A model's folder as timm publishes it, and the preparation of a photo that its config asks for.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../../common/formats/pixels.hpp"
#include "../../common/formats/plain_text.hpp"
#include "config.hpp"
#include "resnet.hpp"

// timm's configs leave these out. Away from the course's folder, the classes' numbers must do.
inline std::vector<std::string> imagenet_names() {
  std::string path;
  try {
    path = ladder::shipped_file("imagenet/classes.txt");
  } catch (const ladder::BadInput&) {
    return {};
  }
  const std::string text = ladder::read_model_text(path);
  std::vector<std::string> names;
  for (std::string_view rest = text; !rest.empty();) names.emplace_back(ladder::take_line(rest));
  return names;
}

struct Model {
  Config config;
  Resnet net;
};

inline Model read_model(const std::string& folder) {
  const ladder::Safetensors file(folder + "/model.safetensors");
  file.shape("conv1.weight", 4);  // name a wrong architecture before finding fault with its config
  const auto settings = ladder::Setting::read(folder + "/config.json");
  Config config = read_config(settings);
  Resnet net = ResnetReader(file).read(config.image);

  config.class_names = read_class_names(settings, net.classes());
  if (config.class_names.empty() && net.classes() == 1000) config.class_names = imagenet_names();
  config.class_names.resize(net.classes());
  return {std::move(config), std::move(net)};
}

inline double filter_weight(double distance, bool bicubic) {
  const double x = std::abs(distance);
  if (!bicubic) return std::max(1 - x, 0.0);
  return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
}

// Scales the rows to `length` as Pillow does, keeps their middle, and writes them as columns, so
// that a second call does the other axis. When shrinking, the filter widens to miss no pixel.
inline ladder::Image scale_rows_and_turn(const ladder::Image& in, int length,
                                         const Config& config) {
  const int kept = config.image.width, channels = in.channels;
  ladder::Image out{in.height, kept, channels, {}};
  const double scale = static_cast<double>(in.width) / length, spread = std::max(scale, 1.0);
  for (int i = 0; i < kept; ++i) {
    const double centre = (std::nearbyint((length - kept) / 2.0) + i + 0.5) * scale;
    const int first = std::max(static_cast<int>(centre - 2 * spread), 0);
    const int end = std::min(static_cast<int>(centre + 2 * spread + 1), in.width);
    std::vector<double> weights;
    double total = 0;
    for (int x = first; x < end; ++x) {
      total += weights.emplace_back(filter_weight((x + 0.5 - centre) / spread, config.bicubic));
    }
    for (int y = 0; y < in.height; ++y) {
      const uint8_t* row = &in.pixels[static_cast<size_t>(y) * in.width * channels];
      for (int c = 0; c < channels; ++c) {
        double sum = 0;
        for (int x = first; x < end; ++x) sum += weights[x - first] * row[x * channels + c];
        out.pixels.push_back(std::clamp<long>(std::lround(sum / total), 0, 255));
      }
    }
  }
  return out;
}

// The square from the middle of the photo that the network sees.
inline ladder::Image centre_crop(const ladder::Image& photo, const Config& config) {
  const auto shorter = static_cast<size_t>(config.image.width / config.crop_fraction);
  const auto scaled = [&](int side) {
    if (config.squash) return static_cast<int>(shorter);
    return static_cast<int>(shorter * side / std::min(photo.width, photo.height));
  };
  return scale_rows_and_turn(scale_rows_and_turn(photo, scaled(photo.width), config),
                             scaled(photo.height), config);
}

inline std::vector<float> normalised(const ladder::Image& image, const Config& config) {
  std::vector<float> values(image.pixels.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t c = i % image.channels;
    values[i] = (image.pixels[i] / 255.0f - config.mean[c]) / config.deviation[c];
  }
  return values;
}
