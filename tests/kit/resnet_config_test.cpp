// Lesson 31's reading of timm's config.json.
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "7_frontier/31_neural_network_inference/model.hpp"
#include "model_folder.hpp"
#include "refusal.hpp"

namespace {

Config config_with(const std::string& fields) {
  return read_model(changed_copy("digits", R"({"config.json": {)" + fields + "}}")).config;
}

TEST(ResnetConfig, TakesWhatTimmSavesForAPlainResnet) {
  for (const char* fields :
       {R"("architecture": "resnet18", "num_classes": 10, "global_pool": "avg")",
        R"("architecture": "wide_resnet50_2.tv_in1k")", R"("architecture": "gluon_resnet34_v1b")",
        R"("model_args": {"in_chans": 1, "num_classes": 10, "global_pool": "avg"})",
        R"("model_args": {"drop_rate": 0.2, "act_layer": "relu", "output_stride": 32})",
        R"("pretrained_cfg": {"test_input_size": [1, 36, 36], "crop_mode": "center"})"}) {
    EXPECT_EQ(config_with(fields).image.width, 28) << fields;
  }
}

TEST(ResnetConfig, RefusesAnotherNetworkByName) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"("architecture": "resnetblur50")", R"(architecture is "resnetblur50")"},
      {R"("architecture": "resnetaa50.a1h_in1k")", R"(architecture is "resnetaa50.a1h_in1k")"},
      {R"("global_pool": "max")", R"(global_pool is "max")"},
      {R"("model_args": {"global_pool": "avgmax"})", "model_args.global_pool is"},
      {R"("model_args": {"output_stride": 8})", "model_args.output_stride is 8"},
      {R"("model_args": {"act_layer": "silu"})", "model_args.act_layer is"},
      {R"("model_args": {"norm_layer": "groupnorm"})", "model_args.norm_layer is"},
      {R"("model_args": {"aa_layer": "blur"})", "model_args.aa_layer is"},
      {R"("model_args": {"avg_down": true})", "model_args.avg_down is"},
      {R"("model_args": {"block_args": {"attn_layer": "se"}})", "model_args.block_args is"},
      {R"("model_args": {"not_yet_invented": 1})", "model_args.not_yet_invented is"},
      {R"("model_args": {"in_chans": 4})", "model_args.in_chans is 4"},
      {R"("pretrained_cfg": {"label_offset": 1})", "label_offset is 1"},
      {R"("pretrained_cfg": {"crop_mode": "border"})", "crop_mode is"},
      {R"("pretrained_cfg": {"interpolation": "lanczos"})", "interpolation is"},
      {R"("pretrained_cfg": {"input_size": [1, 28, 32]})", "input_size[2] is 32"},
      {R"("pretrained_cfg": {"mean": [0.1, 0.2, 0.3]})", "mean is a list of 3"},
      {R"("label_names": ["cat", "dog"])", "label_names is a list of 2"}};
  for (const auto& entry : cases) EXPECT_REFUSAL(config_with(entry.first), entry.second);
}

TEST(ResnetConfig, HasTheDefaultsOfTimm) {
  const Config config =
      read_config(ladder::Setting::parse(R"({"pretrained_cfg": {"mean": [0.5]}})", "config.json"));
  EXPECT_EQ(config.image.count(), 3U * 224 * 224);
  EXPECT_EQ(config.crop_fraction, 0.875);
  EXPECT_EQ(config.mean, (std::vector<float>{0.5f, 0.5f, 0.5f}));
  EXPECT_EQ(config.deviation, (std::vector<float>{0.229f, 0.224f, 0.225f}));
}

TEST(ResnetConfig, FindsLabelsWhereverTimmDoes) {
  const Config config = config_with(R"("label_names": null, "label_descriptions": {"n7": "sept"},
      "pretrained_cfg": {"label_names": {"2": "deux", "7": "n7"}})");
  EXPECT_EQ(config.class_names,
            (std::vector<std::string>{"", "", "deux", "", "", "", "", "sept", "", ""}));
}

TEST(ResnetConfig, SquashKeepsTheSidesThatCenterCutsOff) {
  ladder::Image photo{84, 28, 1, {}};  // its left third is white
  for (int i = 0; i < 84 * 28; ++i) photo.pixels.push_back(i % 84 < 28 ? 255 : 0);
  EXPECT_EQ(centre_crop(photo, config_with("")).pixels[3], 0);
  const Config squash = config_with(R"("pretrained_cfg": {"crop_mode": "squash"})");
  const std::vector<uint8_t> pixels = centre_crop(photo, squash).pixels;
  // As Pillow's resize gives them.
  EXPECT_EQ(std::vector<int>(&pixels[7], &pixels[12]), (std::vector<int>{255, 255, 85, 0, 0}));
}

}  // namespace
