// The tokenizer in a GPT-2 folder, with the ids that transformers 5 gives it. It is tokenizer.json,
// or else vocab.json and merges.txt, as amended by the files beside them. `Needs: json`.
#pragma once

#include <algorithm>
#include <climits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../../../common/formats/plain_text.hpp"
#include "../../../common/formats/settings.hpp"
#include "added_tokens.hpp"
#include "bpe.hpp"
#include "tokenizer_files.hpp"

namespace ladder {

class Tokenizer {
 public:
  explicit Tokenizer(const std::string& folder) : Tokenizer(TokenizerFiles(folder)) {}

  int size_without_added_tokens() const { return bpe_.size(); }

  std::vector<int> encode(std::string_view text) const {
    check_utf8(text, "the prompt");
    std::vector<int> tokens = before_;
    for (const Stretch& stretch : split_at(added_, text)) {
      if (stretch.token != nullptr) {
        tokens.push_back(stretch.token->id);
      } else {
        const bool needs_space = add_prefix_space_ && stretch.text.front() != ' ';
        bpe_.append_tokens((needs_space ? " " : "") + std::string(stretch.text), tokens);
      }
    }
    tokens.insert(tokens.end(), after_.begin(), after_.end());
    return tokens;
  }

  // A token may hold only a part of a character, and a model's spare tokens have no text. Both
  // give U+FFFD, so the result is always UTF-8.
  std::string decode(const std::vector<int>& tokens) const {
    std::string bytes;
    for (const int id : tokens) {
      const auto added = std::find_if(added_.begin(), added_.end(),
                                      [id](const AddedToken& token) { return token.id == id; });
      bytes += added != added_.end() ? added->content
               : id < bpe_.size()    ? bpe_.bytes(id)
                                     : "\ufffd";
    }
    using Json = Setting::Json;
    return Json::parse(Json(bytes).dump(-1, ' ', false, Json::error_handler_t::replace));
  }

 private:
  explicit Tokenizer(const TokenizerFiles& files)
      : bpe_(files.vocabulary()), add_prefix_space_(files.add_prefix_space()) {
    read_added_tokens(files);
    read_special_tokens(files);
    read_frame(files);
    if (files.whole) {
      bpe_.read_merges(files.whole["model"]["merges"]);
    } else {
      const std::string path = files.folder + "/merges.txt";
      bpe_.read_merges(read_model_text(path), path, added_);
    }
  }

  // A token that the vocabulary lacks takes the next free id.
  int add(AddedToken token) {
    for (const AddedToken& known : added_) {
      if (known.content == token.content) return known.id;
    }
    token.id = bpe_.id_of(token.content).value_or(next_id_);
    if (token.id == next_id_) ++next_id_;
    return added_.emplace_back(std::move(token)).id;
  }

  void read_added_tokens(const TokenizerFiles& files) {
    for (const auto& [id, entry] : files.listed_tokens()) {
      // transformers would renumber it, and the model would then be given another token.
      if (const int next = add(entry.first); next != id) {
        throw BadInput(format("%s: the added token %s has id %d, expected %d", entry.second.c_str(),
                              shown(entry.first.content).c_str(), id, next));
      }
    }
  }

  void read_special_tokens(const TokenizerFiles& files) {
    // With a tokenizer.json, its post_processor decides instead.
    const bool opens = !files.whole && files.config["add_bos_token"].flag();
    const bool closes = !files.whole && files.config["add_eos_token"].flag();
    for (const auto& [role, token] : files.special_tokens()) {
      const int id = add(token);
      if (opens && role == "bos_token") before_.push_back(id);
      if (closes && role == "eos_token") after_.push_back(id);
    }
  }

  // The tokens that a template puts around every text.
  void read_frame(const TokenizerFiles& files) {
    const Setting processor = files.whole["post_processor"];
    if (!processor["type"].is("TemplateProcessing")) return;
    int texts = 0;
    for (const Setting& piece : processor["single"].items()) {
      if (piece["Sequence"]) {
        ++texts;
        continue;
      }
      const Setting ids = processor["special_tokens"][piece["SpecialToken"]["id"].text()]["ids"];
      if (!ids) ids.refuse("a list of ids");
      for (const Setting& id : ids.items()) {
        (texts == 0 ? before_ : after_).push_back(id.whole_number(0, INT_MAX));
      }
    }
    if (texts != 1) processor["single"].refuse("a template with one Sequence");
  }

  Bpe bpe_;
  std::vector<AddedToken> added_;
  int next_id_ = bpe_.size();
  bool add_prefix_space_;
  std::vector<int> before_, after_;
};

}  // namespace ladder
