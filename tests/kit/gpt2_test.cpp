#include "7_frontier/35_hpc_future/model/gpt2.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "common/random.hpp"
#include "model_folder.hpp"
#include "refusal.hpp"

namespace ladder {
namespace {

using Words = std::vector<std::string>;

gpt2::Folder tiny_with(const std::string& file, const std::string& fields) {
  return gpt2::Folder(changed_copy("tiny_gpt2", "{\"" + file + "\": {" + fields + "}}"));
}

TEST(Gpt2, SaysWhyAFileIsNotJson) {
  const std::vector<Words> cases = {{"", "is empty"},
                                    {"{\"n_embd\": 12", "cut off"},
                                    {"{\"n_e", "cut off"},
                                    {"{\"n_embd\": 128,\n}", "line 2, column 1"},
                                    {"{\"n_embd\": 1e999}", "too large"},
                                    {"[128]", "not a JSON object"}};
  for (const Words& text_and_cause : cases) {
    EXPECT_REFUSAL(Setting::parse(text_and_cause[0], "config.json"), text_and_cause[1]);
  }
}

TEST(Gpt2, RefusesAnotherNetworkByName) {
  const std::vector<Words> cases = {
      {"activation_function", "\"gelu\""}, {"num_attention_heads", "4"},
      {"scale_attn_weights", "false"},     {"is_causal", "false"},
      {"tie_word_embeddings", "false"},    {"sliding_window", "16"}};
  for (const Words& field : cases) {
    EXPECT_REFUSAL(tiny_with("config.json", '"' + field[0] + "\": " + field[1]),
                   field[0] + " is " + field[1]);
  }
}

TEST(Gpt2, RefusesAnotherWayToChooseTokensByName) {
  for (const char* file : {"generation_config.json", "config.json"}) {
    const auto check = [&](const char* fields, bool sampling) {
      gpt2::check_generation(tiny_with(file, fields).generation, sampling);
    };
    EXPECT_REFUSAL(check(R"("repetition_penalty": 1.3)", false), "repetition_penalty is 1.3");
    EXPECT_REFUSAL(check(R"("bad_words_ids": [[5]])", false), "bad_words_ids is");
    EXPECT_REFUSAL(check(R"("top_p": 0.9)", true), "top_p is 0.9");
    EXPECT_NO_THROW(check(R"("top_p": 0.9)", false));
    EXPECT_NO_THROW(check(R"("num_beams": 1, "repetition_penalty": 1.0, "top_k": 50)", true));
  }
}

TEST(Gpt2, TheTextEndsWhereTheModelSaysSo) {
  const std::vector<int> tokens = {296, 259, 0, 412};
  EXPECT_EQ(tiny_with("config.json", "").decode(tokens), "And the<|endoftext|>");
  EXPECT_EQ(tiny_with("generation_config.json", R"("eos_token_id": [7, 259])").decode(tokens),
            "And the");
}

TEST(Gpt2, ATokenThatTheModelLacksMattersOnlyInAPrompt) {
  const gpt2::Folder folder = tiny_with("added_tokens.json", R"("[PAD]": 1024)");
  EXPECT_EQ(folder.encode("And the"), (std::vector<int>{296, 259}));
  EXPECT_REFUSAL(folder.encode("And [PAD]"), "\"[PAD]\", which is token 1024");
}

TEST(Gpt2, TurnsColumnsIntoRows) {
  const gpt2::Folder folder(changed_copy("tiny_gpt2"));
  const gpt2::Checkpoint model = read_weights(folder.config, folder.weights);
  ASSERT_EQ(model.layers.size(), 2U);
  EXPECT_EQ(model.layers[1].expand.weights[300 * 128 + 5],
            folder.weights.floats("transformer.h.1.mlp.c_fc.weight")[5 * 512 + 300]);
}

TEST(Gpt2, MutatedFilesAreReadOrRefused) {
  const Words files = {"/config.json", "/vocab.json", "/merges.txt"};
  Random random(2);
  int refused = 0;
  for (int round = 0; round < 150; ++round) {
    const std::string path = changed_copy("tiny_gpt2");
    std::string file = read_model_text(path + files[round % 3]);
    file[random.bits() % file.size()] = static_cast<char>(random.bits());
    write_file(path + files[round % 3], file);
    try {
      const gpt2::Folder folder(path);
      EXPECT_EQ(folder.config.width % gpt2::head_size, 0);
      EXPECT_EQ(folder.tokenizer.decode(folder.encode("And thé king")), "And thé king");
    } catch (const BadInput&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace ladder
