// timm's config.json. Each field that would change the answer is either followed or refused.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "../../common/formats/settings.hpp"
#include "resnet.hpp"

// What timm assumes where the file is silent.
struct Config {
  Extent image{224, 224, 3};
  double crop_fraction = 0.875;
  bool bicubic = true;
  bool squash = false;  // scale the photo to a square, whatever its shape
  // Of each channel, with pixels from 0 to 1.
  std::vector<float> mean{0.485f, 0.456f, 0.406f}, deviation{0.229f, 0.224f, 0.225f};
  std::vector<std::string> class_names;
};

// The tensors cannot tell a ResNet from, say, one that blurs before each stride. Only this can.
inline void check_architecture(const ladder::Setting& root) {
  using Json = ladder::Setting::Json;
  const std::string why = "only a plain ResNet is implemented";
  // Those after the wide ones are timm's older names for some of the others.
  const std::vector<std::string> plain = {
      "resnet18",           "resnet26",           "resnet34",
      "resnet50",           "resnet101",          "resnet152",
      "resnet200",          "wide_resnet50_2",    "wide_resnet101_2",
      "tv_resnet34",        "tv_resnet50",        "tv_resnet101",
      "tv_resnet152",       "ssl_resnet18",       "ssl_resnet50",
      "swsl_resnet18",      "swsl_resnet50",      "gluon_resnet18_v1b",
      "gluon_resnet34_v1b", "gluon_resnet50_v1b", "gluon_resnet101_v1b",
      "gluon_resnet152_v1b"};
  // A network trained without timm, like the one for digits, names none.
  if (const auto architecture = root["architecture"]) {
    const std::string name = architecture.text().substr(0, architecture.text().find('.'));
    if (std::count(plain.begin(), plain.end(), name) == 0) {
      architecture.refuse("resnet18, 26, 34, 50, 101, 152 or 200, or a wide_resnet; " + why);
    }
  }

  const ladder::Setting arguments = root["model_args"];
  for (const ladder::Setting& place : {arguments, root, root["pretrained_cfg"]}) {
    place["global_pool"].allow_only({"avg", "fast", "fastavg"}, why);
  }
  const Json fixed = {{"output_stride", 32},         {"cardinality", 1},  {"stem_type", ""},
                      {"replace_stem_pool", false},  {"avg_down", false}, {"act_layer", "relu"},
                      {"block_args", Json::object()}};
  // These show in the tensors' shapes, matter only in training, or are checked by name here.
  const std::vector<std::string> harmless = {
      "layers",           "channels",       "base_width",  "stem_width", "block_reduce_first",
      "down_kernel_size", "num_classes",    "in_chans",    "drop_rate",  "drop_path_rate",
      "drop_block_rate",  "zero_init_last", "global_pool", "norm_layer"};
  arguments["norm_layer"].allow_only({"batchnorm2d", "batchnorm", "BatchNorm2d"}, why);
  for (const std::string& key : arguments.keys()) {
    if (fixed.contains(key)) {
      arguments[key].allow_only({fixed[key]}, why);
    } else if (std::count(harmless.begin(), harmless.end(), key) == 0) {
      arguments[key].allow_only({}, why);
    }
  }
  root["pretrained_cfg"]["label_offset"].allow_only({0}, why);
}

// A number for each channel, or one for them all.
inline void read_per_channel(const ladder::Setting& list, int channels, double least,
                             std::vector<float>& values) {
  if (list) values.clear();
  for (const ladder::Setting& item : list.items()) values.push_back(item.number(least, 1000));
  if (values.size() == 1) values.resize(channels, float{values[0]});
  if (values.size() != static_cast<size_t>(channels)) list.refuse("a number for each channel");
}

// The test_ fields are left out: timm uses them only when its caller asks.
inline Config read_config(const ladder::Setting& root) {
  const ladder::Setting fields = root["pretrained_cfg"];
  if (!fields) fields.refuse("an object; is it a timm model?");
  check_architecture(root);

  Config config;
  const ladder::Setting size = fields["input_size"], channels = root["model_args"]["in_chans"];
  if (size) {
    const std::vector<ladder::Setting> sides = size.items();
    if (sides.size() != 3) size.refuse("channels, height and width");
    config.image = {sides[1].whole_number(1, 1024), sides[2].whole_number(1, 1024),
                    sides[0].whole_number(1, 1024)};
    if (config.image.height != config.image.width) sides[2].refuse("the same as the height");
  }
  if (channels) config.image.channels = channels.whole_number(1, 1024);
  if (config.image.channels != 1 && config.image.channels != 3) {
    channels.otherwise(size).refuse("1 or 3 channels");
  }

  fields["interpolation"].allow_only({"bicubic", "bilinear"}, "bilinear is the only other filter");
  fields["crop_mode"].allow_only({"center", "squash"}, "squash is the only other way to crop");
  config.bicubic = !fields["interpolation"].is("bilinear");
  config.squash = fields["crop_mode"].is("squash");
  if (fields["crop_pct"]) config.crop_fraction = fields["crop_pct"].number(0.1, 1);
  read_per_channel(fields["mean"], config.image.channels, /*least=*/-1000, config.mean);
  read_per_channel(fields["std"], config.image.channels, /*least=*/1e-6, config.deviation);
  return config;
}

// None if the file names no class. A name may be a code, which label_descriptions then explains.
inline std::vector<std::string> read_class_names(const ladder::Setting& root, int classes) {
  const auto field = [&](const char* key) {
    return root[key].otherwise(root["pretrained_cfg"][key]);
  };
  const ladder::Setting labels = field("label_names"), descriptions = field("label_descriptions");
  if (!labels || labels.is(ladder::Setting::Json::array())) return {};
  std::vector<ladder::Setting> listed;
  if (labels.is_list()) {
    listed = labels.items();
  } else {  // by number, perhaps with gaps
    for (int i = 0; i < classes; ++i) listed.push_back(labels[std::to_string(i)]);
  }
  if (listed.size() != static_cast<size_t>(classes)) {
    labels.refuse(ladder::format("a name for each of the model's %d classes", classes));
  }
  std::vector<std::string> names;
  for (const ladder::Setting& label : listed) {
    names.push_back(label ? descriptions[label.text()].otherwise(label).text() : "");
  }
  return names;
}
