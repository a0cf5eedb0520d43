// A tokenized file with its brackets paired: all the structure that the translator needs.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "error.h"
#include "tokenizer.h"

namespace cudasim::compiler {

using Index = int;  // of a token
constexpr Index none = -1;

struct Range {
  Index begin, end;  // `end` is one past the last token
};

// Any index may be asked about: one outside the file reads as the empty last token.
class Code {
 public:
  // `text` must outlive the Code.
  Code(std::string_view text, const std::string& path);

  Index size() const { return static_cast<Index>(source_.tokens.size()) - 1; }
  const Token& operator[](Index i) const { return source_.tokens[clamp(i)]; }
  const std::vector<SourceFile>& files() const { return source_.files; }

  bool is(Index i, std::string_view text) const { return (*this)[i].text == text; }
  bool is_any(Index i, std::initializer_list<std::string_view> texts) const;
  bool is_word(Index i) const { return (*this)[i].kind == TokenKind::word; }
  bool is_opening(Index i) const { return is_any(i, {"(", "[", "{"}); }
  bool is_closing(Index i) const { return is_any(i, {")", "]", "}"}); }

  // The other bracket of a pair, or none.
  Index partner(Index i) const { return partners_[clamp(i)]; }
  // The innermost opening bracket around a token, or none.
  Index enclosing(Index i) const { return enclosing_[clamp(i)]; }
  // The next or previous token at the same depth: a pair of brackets is one step.
  Index next(Index i) const { return partner(i) > i ? partner(i) + 1 : i + 1; }
  Index previous(Index i) const;
  // The first of `texts` in a range, outside any brackets; or none.
  Index find(Range range, std::initializer_list<std::string_view> texts) const;

  // The other end of a list of template arguments, or none if it cannot be one.
  Index closing_angle(Index open) const;
  Index opening_angle(Index close) const;

  // The tokens on one line, with a space wherever there was a gap.
  std::string spelling(Range range) const;
  // "FILE:LINE"
  std::string location(Index i) const;

  Error error(Index i, const std::string& message) const;
  Error unsupported(Index i, const std::string& feature) const;

 private:
  Index clamp(Index i) const { return i < 0 || i > size() ? size() : i; }

  Tokenized source_;
  std::vector<Index> partners_;
  std::vector<Index> enclosing_;
};

}  // namespace cudasim::compiler
