// Tokens such as <|endoftext|>, which are found in the text whole, before BPE sees what is left.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "../../../common/formats/plain_text.hpp"
#include "../../../common/formats/unicode_classes.hpp"

namespace ladder {

// The fields have the names that Hugging Face's files give them.
struct AddedToken {
  std::string content;
  int id = -1;
  bool normalized = false;              // these are looked for after all the others
  bool single_word = false;             // not when it touches a word
  bool lstrip = false, rstrip = false;  // it swallows the spaces on that side
};

// Either an added token, or the text between two of them.
struct Stretch {
  const AddedToken* token;
  std::string_view text;
};

namespace added_tokens {

inline bool is_space(Character character) {
  return unicode::within(unicode::space_edges, character.code);
}

inline bool is_in_word(Character character) {
  using namespace unicode;
  return within(letter_edges, character.code) || within(mark_edges, character.code) ||
         within(other_word_edges, character.code);
}

inline const AddedToken* longest_at_start(std::string_view text,
                                          const std::vector<AddedToken>& tokens, bool normalized) {
  const AddedToken* longest = nullptr;
  for (const AddedToken& token : tokens) {
    const size_t bytes = token.content.size();
    if (token.normalized != normalized || text.substr(0, bytes) != token.content) continue;
    if (longest == nullptr || bytes > longest->content.size()) longest = &token;
  }
  return longest;
}

inline void split(std::string_view text, const std::vector<AddedToken>& tokens, bool normalized,
                  std::vector<Stretch>& stretches) {
  size_t done = 0;
  for (size_t at = 0; at < text.size();) {
    const AddedToken* token = longest_at_start(text.substr(at), tokens, normalized);
    if (token == nullptr) {
      ++at;
      continue;
    }
    size_t start = at, end = at += token->content.size();
    const auto before = [&] { return last_character(text.substr(0, start)); };
    const auto after = [&] { return first_character(text.substr(end)); };
    if (token->single_word && start > 0 && is_in_word(before())) continue;
    if (token->single_word && end < text.size() && is_in_word(after())) continue;
    while (token->lstrip && start > done && is_space(before())) start -= before().bytes;
    while (token->rstrip && end < text.size() && is_space(after())) end += after().bytes;
    if (token->lstrip && end <= done) continue;  // it is spaces that the last one swallowed
    if (start > done) stretches.push_back({nullptr, text.substr(done, start - done)});
    stretches.push_back({token, {}});
    done = end;
  }
  if (done < text.size()) stretches.push_back({nullptr, text.substr(done)});
}

}  // namespace added_tokens

// `text` is valid UTF-8. Of two tokens that overlap, the first wins, and then the longer.
inline std::vector<Stretch> split_at(const std::vector<AddedToken>& tokens, std::string_view text) {
  std::vector<Stretch> coarse, fine;
  added_tokens::split(text, tokens, /*normalized=*/false, coarse);
  for (const Stretch& stretch : coarse) {
    if (stretch.token != nullptr) fine.push_back(stretch);
    added_tokens::split(stretch.text, tokens, /*normalized=*/true, fine);
  }
  return fine;
}

}  // namespace ladder
