// The expected ids are those of AutoTokenizer in transformers 5.27, given the same files.
#include "7_frontier/35_hpc_future/model/tokenizer.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/random.hpp"
#include "model_folder.hpp"
#include "refusal.hpp"

namespace ladder {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

struct Case {
  std::string changes, text;
  std::vector<int> ids;
};

// The tiny model, with a tokenizer.json in place of vocab.json and merges.txt.
std::string saved_whole(const std::string& changes, bool merges_as_pairs = true) {
  std::string folder = changed_copy("tiny_gpt2");
  Json whole = Json::parse(R"({"added_tokens": [], "model": {"type": "BPE"},
      "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true}})");
  whole["model"]["vocab"] = Json::parse(read_model_text(folder + "/vocab.json"));
  const std::string merges = read_model_text(folder + "/merges.txt");
  for (std::string_view rest = merges; !rest.empty();) {
    const std::string line(take_line(rest));
    if (line.rfind("#version", 0) == 0) continue;
    const Words pair = {line.substr(0, line.find(' ')), line.substr(line.find(' ') + 1)};
    whole["model"]["merges"].push_back(merges_as_pairs ? Json(pair) : Json(line));
  }
  for (const char* name : {"/vocab.json", "/merges.txt"}) std::filesystem::remove(folder + name);
  write_file(folder + "/tokenizer.json", whole.dump());
  change_files(folder, changes);
  return folder;
}

Words words_of(std::string_view text) {
  Words words;
  for (; !text.empty(); text.remove_prefix(words.back().size())) {
    words.emplace_back(text.substr(0, bpe::first_word_bytes(text)));
  }
  return words;
}

TEST(Bpe, CutsWordsAsGpt2Does) {
  EXPECT_EQ(words_of("it's IT'S 'tis"), (Words{"it", "'s", " IT", "'", "S", " '", "tis"}));
  EXPECT_EQ(words_of("a   b\n\nc  "), (Words{"a", "  ", " b", "\n", "\n", "c", "  "}));
  EXPECT_EQ(words_of("naïve 🚀! x²3"), (Words{"naïve", " 🚀!", " x", "²3"}));
  EXPECT_EQ(words_of("e\u0301\u00a0a"), (Words{"e", "\u0301", "\u00a0", "a"}));
}

TEST(Bpe, DecodesWhatItEncodes) {
  const Tokenizer tokenizer(changed_copy("tiny_gpt2"));
  const Words pieces = {" ",  " ", "\n", "the",           "e",   "é", "🚀",
                        "'s", "7", "語", "<|endoftext|>", {'\0'}};
  Random random(1);
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (int i = 0; i < round % 20; ++i) text += pieces[random.bits() % pieces.size()];
    EXPECT_EQ(tokenizer.decode(tokenizer.encode(text)), text);
  }
}

TEST(Bpe, RefusesWhatIsNotUtf8) {
  const Tokenizer tokenizer(changed_copy("tiny_gpt2"));
  for (const char* text : {"\x80", "a\xc3", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    EXPECT_THROW(tokenizer.encode(text), BadInput);
  }
}

TEST(Bpe, DecodesOnlyToUtf8) {
  const Tokenizer tokenizer(changed_copy("tiny_gpt2", R"({"added_tokens.json": {"Zoë": 1024}})"));
  std::vector<int> tokens = tokenizer.encode("Zoë語");
  tokens.back() = 1025;
  EXPECT_EQ(tokenizer.decode(tokens), "Zoë\ufffd\ufffd");
}

TEST(Bpe, TakesAByteOrderMarkAndAnyLineEnding) {
  for (const char* ending : {"\r\n", "\r"}) {
    const std::string folder = changed_copy("tiny_gpt2");
    const std::vector<int> expected = Tokenizer(folder).encode("the children of Israel");
    std::string merges = "\ufeff";
    for (const char letter : read_model_text(folder + "/merges.txt")) {
      merges += letter == '\n' ? ending : std::string(1, letter);
    }
    write_file(folder + "/merges.txt", merges);
    EXPECT_EQ(Tokenizer(folder).encode("the children of Israel"), expected);
  }
}

TEST(Tokenizer, FollowsTheFilesBesideTheVocabulary) {
  const std::vector<Case> cases = {
      {R"({})", "And the king said unto<|endoftext|>", {296, 259, 412, 388, 320, 0}},
      {R"({"tokenizer_config.json": {"add_prefix_space": true}})",
       "the<|endoftext|>king<|endoftext|> said",
       {259, 0, 412, 0, 388}},
      {R"({"tokenizer_config.json": {"add_bos_token": true, "add_eos_token": true,
           "bos_token": "<s>"}})",
       "the",
       {1024, 257, 69, 0}},
      {R"({"added_tokens.json": {"Zed": 1024, "Zedek": 1025}})",
       "the Zedek Zed",
       {257, 69, 221, 1025, 221, 1024}},
      {R"({"special_tokens_map.json": {"pad_token": "<p>",
           "additional_special_tokens": ["<q>"]}})",
       "<q>the<p>",
       {1025, 257, 69, 1024}},
      {R"({"special_tokens_map.json": {"mask_token": {"content": "<m>", "lstrip": true}}})",
       "the  <m> king",
       {257, 69, 1024, 412}},
      {R"({"tokenizer_config.json": {"added_tokens_decoder": {"1024": {"content": "<r>",
           "rstrip": true}}}})",
       "the <r> \u00a0king",
       {257, 69, 221, 1024, 75, 291}},
      {R"({"tokenizer_config.json": {"added_tokens_decoder": {"1024": {"content": "Zed",
           "single_word": true}}}})",
       "Zed, Zed_ éZed",
       {1024, 12, 668, 283, 63, 221, 128, 103, 58, 283}},
      {R"({"tokenizer_config.json": {"added_tokens_decoder": {"1024": {"content": "abc",
           "normalized": true}, "1025": {"content": "cd", "normalized": false}}}})",
       "abcd abc",
       {470, 1025, 221, 1024}},
      {R"({"tokenizer_config.json": {"added_tokens_decoder": {"1024": {"content": "<a>"}}},
           "added_tokens.json": {"<b>": 1024}})",
       "<a><b>",
       {1024, 28, 66, 30}}};
  for (const auto& [changes, text, ids] : cases) {
    EXPECT_EQ(Tokenizer(changed_copy("tiny_gpt2", changes)).encode(text), ids) << changes;
  }
}

TEST(Tokenizer, ReadsTokenizerJsonWithEitherFormOfMerges) {
  const std::vector<Case> cases = {
      {R"({})", "And the king said unto<|endoftext|>", {296, 259, 412, 388, 320, 0}},
      {R"({"tokenizer.json": {"added_tokens": [{"id": 1024, "content": "<p>",
           "single_word": false, "lstrip": true, "rstrip": false, "normalized": false,
           "special": true}]}})",
       "the <p>",
       {257, 69, 1024}},
      {R"({"tokenizer_config.json": {"add_prefix_space": true, "add_bos_token": true}})",
       "the",
       {259}},
      {R"({"tokenizer_config.json": {"tokenizer_class": "TokenizersBackend"},
           "tokenizer.json": {"pre_tokenizer": {"add_prefix_space": true}}})",
       "the",
       {259}},
      {R"({"tokenizer.json": {"truncation": {"max_length": 2, "strategy": "LongestFirst",
           "stride": 0}}})",
       "And the king",
       {296, 259, 412}},
      {R"({"tokenizer.json": {"post_processor": {"type": "TemplateProcessing", "pair": [],
           "single": [{"SpecialToken": {"id": "a", "type_id": 0}}, {"Sequence": {"id": "A",
           "type_id": 0}}], "special_tokens": {"a": {"id": "a", "ids": [0],
           "tokens": ["a"]}}}}})",
       "the",
       {0, 257, 69}}};
  for (const auto& [changes, text, ids] : cases) {
    for (const bool pairs : {true, false}) {
      EXPECT_EQ(Tokenizer(saved_whole(changes, pairs)).encode(text), ids) << changes;
    }
  }
}

TEST(Tokenizer, RefusesWhatItCannotFollowByName) {
  const std::vector<Words> in_whole = {
      {R"({"normalizer": {"type": "NFC"}})", R"(normalizer.type is "NFC")"},
      {R"({"pre_tokenizer": null})", "pre_tokenizer.type is missing"},
      {R"({"pre_tokenizer": {"type": "Metaspace"}})", "pre_tokenizer.type is"},
      {R"({"pre_tokenizer": {"use_regex": false}})", "use_regex is false"},
      {R"({"pre_tokenizer": {"add_prefix_space": true}})", "add_prefix_space is true"},
      {R"({"post_processor": {"type": "RobertaProcessing"}})", "post_processor.type is"},
      {R"({"decoder": {"type": "WordPiece"}})", "decoder.type is"},
      {R"({"model": {"type": "Unigram"}})", "model.type is"},
      {R"({"model": {"dropout": 0.1}})", "model.dropout is 0.1"},
      {R"({"model": {"ignore_merges": true}})", "ignore_merges is true"},
      {R"({"model": {"end_of_word_suffix": "</w>"}})", "end_of_word_suffix is"},
      {R"({"model": {"merges": [["t", "h"], ["q", "q"]]}})", "model.merges[1] is"},
      {R"({"added_tokens": [{"id": 1030, "content": "<p>"}]})", "id 1030, expected 1024"}};
  for (const Words& entry : in_whole) {
    EXPECT_REFUSAL(Tokenizer(saved_whole(R"({"tokenizer.json": )" + entry[0] + "}")), entry[1]);
  }
  const std::vector<Words> in_config = {
      {R"({"tokenizer_class": "BertTokenizer"})", "tokenizer_class is"},
      {R"({"split_special_tokens": true})", "split_special_tokens is true"},
      {R"({"add_prefix_space": "yes"})", "expected true or false"},
      {R"({"pad_token": ""})", "pad_token is"}};
  for (const Words& entry : in_config) {
    const std::string folder = saved_whole(R"({"tokenizer_config.json": )" + entry[0] + "}");
    EXPECT_REFUSAL(Tokenizer{folder}, entry[1]);
  }
}

}  // namespace
}  // namespace ladder
