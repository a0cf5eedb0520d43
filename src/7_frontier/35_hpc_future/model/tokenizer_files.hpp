// The files in which transformers keeps a tokenizer's settings. Each of its versions added one, and
// where they disagree, this follows version 5. `Needs: json`.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "../../../common/formats/settings.hpp"
#include "added_tokens.hpp"

namespace ladder {

struct TokenizerFiles {
  explicit TokenizerFiles(const std::string& path)
      : folder(path),
        whole(Setting::read_if_there(path + "/tokenizer.json")),
        config(Setting::read_if_there(path + "/tokenizer_config.json")),
        kind(config["tokenizer_class"].otherwise(
            Setting::read_if_there(path + "/config.json")["tokenizer_class"])),
        special_map(read_older("/special_tokens_map.json")),
        added(read_older("/added_tokens.json")) {
    refuse_other_kinds();
  }

  Setting vocabulary() const {
    if (whole) return whole["model"]["vocab"];
    if (Setting file = Setting::read_if_there(folder + "/vocab.json")) return file;
    throw BadInput(folder + " has neither tokenizer.json nor vocab.json");
  }

  bool add_prefix_space() const {
    const Setting in_whole = whole["pre_tokenizer"]["add_prefix_space"];
    const Setting in_config = config["add_prefix_space"];
    if (is_gpt2_class() && !in_config) {
      in_whole.allow_only({false},
                          "transformers would ignore it, so state add_prefix_space in "
                          "tokenizer_config.json");
    }
    return (is_gpt2_class() ? in_config : in_whole).flag();
  }

  // The special tokens by their roles, such as "pad_token", in the order in which they get ids.
  std::vector<std::pair<std::string, AddedToken>> special_tokens() const {
    std::vector<std::string> roles = {"bos_token", "eos_token", "unk_token", "sep_token",
                                      "pad_token", "cls_token", "mask_token"};
    for (const Setting& file : {config, special_map}) {
      for (const std::string& key : file.keys()) {
        const bool is_role = key.size() > 6 && key.substr(key.size() - 6) == "_token" &&
                             !file[key].is(true) && !file[key].is(false);
        if (is_role && std::count(roles.begin(), roles.end(), key) == 0) roles.push_back(key);
      }
    }
    std::vector<std::pair<std::string, AddedToken>> tokens;
    for (const std::string& role : roles) {
      const Setting token = special_map[role].otherwise(config[role]);
      if (token) tokens.emplace_back(role, read_token(token, /*special=*/true));
      const bool has_default = role == "bos_token" || role == "eos_token" || role == "unk_token";
      if (!token && has_default && is_gpt2_class() && !config.has_null(role)) {
        tokens.emplace_back(role, AddedToken{"<|endoftext|>"});
      }
    }
    for (const Setting& file : {config, special_map}) {
      for (const Setting& more :
           {file["extra_special_tokens"], file["additional_special_tokens"]}) {
        for (const Setting& token : more.values()) tokens.emplace_back("", read_token(token, true));
      }
    }
    return tokens;
  }

  // The tokens whose ids are stated, by id, each with the file that says so.
  std::map<int, std::pair<AddedToken, std::string>> listed_tokens() const {
    std::map<int, std::pair<AddedToken, std::string>> listed;
    const auto specials = special_tokens();
    for (const std::string& content : added.keys()) {
      if (content.empty()) throw BadInput(added.file() + " holds an empty token");
      const auto same = [&](const auto& special) { return special.second.content == content; };
      const bool normalized = std::none_of(specials.begin(), specials.end(), same);
      listed[added[content].whole_number(0, INT_MAX)] = {{content, -1, normalized}, added.file()};
    }
    const Setting by_id = config["added_tokens_decoder"];
    if (!by_id || !is_gpt2_class()) {
      for (const Setting& token : whole["added_tokens"].items()) {
        listed[token["id"].whole_number(0, INT_MAX)] = {read_token(token, false), token.file()};
      }
    }
    for (const std::string& id : by_id.keys()) {
      listed[std::strtol(id.c_str(), nullptr, 10)] = {read_token(by_id[id], false), by_id.file()};
    }
    return listed;
  }

  std::string folder;
  Setting whole, config, kind, special_map, added;

 private:
  // Where the config lists the added tokens, the files that once did so are ignored.
  Setting read_older(const char* name) const {
    if (config["added_tokens_decoder"]) return Setting::parse("{}", folder + name);
    return Setting::read_if_there(folder + name);
  }

  // GPT-2's own class takes only a part of tokenizer.json, and has default special tokens.
  bool is_gpt2_class() const {
    return !kind || kind.is("GPT2Tokenizer") || kind.is("GPT2TokenizerFast");
  }

  // A token is written as its text alone, or with its flags.
  static AddedToken read_token(const Setting& token, bool special) {
    const Setting content = token.is_text() ? token : token["content"];
    if (content.text().empty()) content.refuse("a token");
    if (token.is_text()) return {content.text()};
    return {content.text(),
            -1,
            token["normalized"].flag(!special && !token["special"].flag()),
            token["single_word"].flag(),
            token["lstrip"].flag(),
            token["rstrip"].flag()};
  }

  // Truncation and padding are left out: transformers applies them only when its caller asks.
  void refuse_other_kinds() const {
    const std::string why = "only GPT-2's kind of tokenizer is implemented";
    kind.allow_only(
        {"GPT2Tokenizer", "GPT2TokenizerFast", "PreTrainedTokenizerFast", "TokenizersBackend"},
        why);
    for (const char* key :
         {"auto_map", "fast_tokenizer_files", "split_special_tokens",
          "clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output"}) {
      config[key].allow_only({false}, why);
    }
    if (!whole) return;
    const Setting model = whole["model"], words = whole["pre_tokenizer"];
    model["type"].allow_only({"BPE"}, why);
    model["dropout"].allow_only({0}, why);
    model["ignore_merges"].allow_only({false}, why);
    model["continuing_subword_prefix"].allow_only({""}, why);
    model["end_of_word_suffix"].allow_only({""}, why);
    whole["normalizer"]["type"].allow_only({}, why);
    if (!words["type"].is("ByteLevel")) words["type"].refuse("\"ByteLevel\"; " + why);
    words["use_regex"].allow_only({true}, why);
    whole["decoder"]["type"].allow_only({"ByteLevel"}, why);
    whole["post_processor"]["type"].allow_only({"ByteLevel", "TemplateProcessing"}, why);
  }
};

}  // namespace ladder
