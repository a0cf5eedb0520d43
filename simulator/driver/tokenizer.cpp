#include "tokenizer.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace cudasim::compiler {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_octal_digit(char c) { return c >= '0' && c <= '7'; }
bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

bool is_word_character(char c) {
  const bool is_utf8 = static_cast<unsigned char>(c) >= 0x80;
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         is_utf8;
}

bool is_raw_string_prefix(std::string_view word) {
  return word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
}

// Clang writes each byte of a name like "é" as an octal escape.
std::string unescape(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      plain += text[i];
    } else if (i + 3 < text.size() && is_octal_digit(text[i + 1])) {
      int byte = 0;
      std::from_chars(&text[i + 1], &text[i + 3] + 1, byte, 8);
      plain += static_cast<char>(byte);
      i += 3;
    } else {
      plain += text[++i];
    }
  }
  return plain;
}

class Tokenizer {
 public:
  Tokenizer(std::string_view text, const std::string& path) : text_(text) { enter_file(path); }

  Tokenized run() {
    result_.tokens.reserve(text_.size() / 4);
    TokenKind kind;
    do {
      const size_t gap_start = position_;
      skip_gap();
      const size_t start = position_;
      const int line = line_;
      kind = skip_token();
      result_.tokens.push_back({kind, text_.substr(start, position_ - start),
                                text_.substr(gap_start, start - gap_start), file_, line,
                                in_system_header_});
      at_line_start_ = false;
    } while (kind != TokenKind::end);
    return std::move(result_);
  }

 private:
  char peek(size_t ahead = 0) const {
    return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
  }
  bool at_end() const { return position_ == text_.size(); }
  bool looking_at(std::string_view text) const {
    return text_.compare(position_, text.size(), text) == 0;
  }
  void skip_to_line_end() { position_ = std::min(text_.find('\n', position_), text_.size()); }

  void skip_past(std::string_view terminator) {
    const size_t found = text_.find(terminator, position_);
    const size_t end = found == text_.npos ? text_.size() : found + terminator.size();
    line_ += static_cast<int>(std::count(text_.begin() + position_, text_.begin() + end, '\n'));
    position_ = end;
  }

  void skip_gap() {
    if (position_ == 0 && looking_at("\xEF\xBB\xBF")) position_ = 3;
    while (true) {
      if (peek() == '\n') {
        ++position_;
        ++line_;
        at_line_start_ = true;
      } else if (is_space(peek())) {
        ++position_;
      } else if (peek() == '/' && peek(1) == '/') {
        skip_to_line_end();
      } else if (peek() == '/' && peek(1) == '*') {
        position_ += 2;
        skip_past("*/");
      } else if (at_line_start_ && peek() == '#' && peek(1) == ' ' && is_digit(peek(2))) {
        read_line_marker();
      } else {
        return;
      }
    }
  }

  // # LINE "PATH" FLAGS, where flag 3 marks a system header.
  void read_line_marker() {
    const size_t start = position_ + 2;
    skip_to_line_end();
    const std::string_view marker = text_.substr(start, position_ - start);
    const size_t open = marker.find('"'), close = marker.rfind('"');
    if (open != close) {
      in_system_header_ = marker.find('3', close) != marker.npos;
      enter_file(unescape(marker.substr(open + 1, close - open - 1)));
    }
    std::from_chars(marker.data(), marker.data() + marker.size(), line_);
    --line_;  // it numbers the line after this one
  }

  void enter_file(const std::string& path) {
    std::vector<SourceFile>& files = result_.files;
    const auto [entry, is_new] = file_indices_.emplace(path, static_cast<int>(files.size()));
    if (is_new) {
      const std::string here = files.empty() ? "" : files[file_].path + ':' + std::to_string(line_);
      files.push_back({path, in_system_header_, here});
    }
    file_ = entry->second;
  }

  TokenKind skip_token() {
    const char first = peek();
    if (at_end()) return TokenKind::end;
    if (first == '#' && at_line_start_) {
      skip_to_line_end();
      return TokenKind::directive;
    }
    if (is_digit(first) || (first == '.' && is_digit(peek(1)))) return skip_number();
    if (is_word_character(first)) return skip_word();
    if (first == '"' || first == '\'') return skip_quoted();
    const bool is_pair = (first == ':' && peek(1) == ':') || (first == '-' && peek(1) == '>') ||
                         (peek(1) == '=' && std::string_view("<>=!").find(first) != text_.npos);
    position_ += is_pair ? 2 : 1;
    return TokenKind::punctuation;
  }

  TokenKind skip_number() {
    while (is_word_character(peek()) || peek() == '.' ||
           (peek() == '\'' && is_word_character(peek(1)))) {
      ++position_;
    }
    return TokenKind::number;
  }

  TokenKind skip_word() {
    const size_t start = position_;
    while (is_word_character(peek())) ++position_;
    if (peek() != '"' || !is_raw_string_prefix(text_.substr(start, position_ - start))) {
      return TokenKind::word;
    }
    const size_t delimiter = ++position_;
    position_ = std::min(text_.find_first_of("(\n", position_), text_.size());
    skip_past(")" + std::string(text_.substr(delimiter, position_ - delimiter)) + '"');
    return TokenKind::string;
  }

  // A quote that is never closed ends with its line; the compiler will report it.
  TokenKind skip_quoted() {
    const char quote = text_[position_++];
    while (!at_end() && peek() != quote && peek() != '\n') {
      const bool is_escape = peek() == '\\' && (peek(1) == quote || peek(1) == '\\');
      position_ += is_escape ? 2 : 1;
    }
    if (peek() == quote) ++position_;
    return quote == '"' ? TokenKind::string : TokenKind::character;
  }

  std::string_view text_;
  size_t position_ = 0;
  int file_ = 0;
  int line_ = 1;
  bool in_system_header_ = false;
  bool at_line_start_ = true;
  std::map<std::string, int> file_indices_;
  Tokenized result_;
};

}  // namespace

Tokenized tokenize(std::string_view text, const std::string& path) {
  return Tokenizer(text, path).run();
}

std::string quote_path(std::string_view path) {
  std::string quoted = "\"";
  for (const char c : path) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

}  // namespace cudasim::compiler
