#include "code.h"

#include <algorithm>

namespace cudasim::compiler {

Code::Code(std::string_view text, const std::string& path)
    : source_(tokenize(text, path)), partners_(size() + 1, none), enclosing_(size() + 1, none) {
  constexpr std::string_view openers = "([{", closers = ")]}";
  Index open = none;
  for (Index i = 0; i < size(); ++i) {
    const char symbol = (*this)[i].text.front();
    const size_t closer = closers.find(symbol);
    if (closer != closers.npos && open != none && (*this)[open].text.front() == openers[closer]) {
      partners_[i] = open;
      partners_[open] = i;
      open = enclosing_[open];
    }
    enclosing_[i] = open;
    if (openers.find(symbol) != openers.npos) open = i;
  }
}

bool Code::is_any(Index i, std::initializer_list<std::string_view> texts) const {
  return std::find(texts.begin(), texts.end(), (*this)[i].text) != texts.end();
}

Index Code::previous(Index i) const {
  const Index open = partner(i - 1);
  return open != none && open < i - 1 ? open : i - 1;
}

Index Code::find(Range range, std::initializer_list<std::string_view> texts) const {
  for (Index i = range.begin; i < range.end; i = next(i)) {
    if (is_any(i, texts)) return i;
  }
  return none;
}

Index Code::closing_angle(Index open) const {
  int depth = 0;
  for (Index i = open; i < size() && !is(i, ";") && !is_closing(i); i = next(i)) {
    if (is(i, "<") && is(i + 1, "<")) {
      ++i;  // a shift, as in Tile<1 << 4>
    } else if (is(i, "<") && (is_word(i - 1) || i == open)) {
      ++depth;
    } else if (is(i, ">") && --depth == 0) {
      return i;
    }
  }
  return none;
}

Index Code::opening_angle(Index close) const {
  for (Index i = previous(close); i > enclosing(close) && !is(i, ";"); i = previous(i)) {
    if (is(i, "<") && is_word(i - 1) && closing_angle(i) == close) return i;
  }
  return none;
}

std::string Code::spelling(Range range) const {
  std::string text;
  for (Index i = range.begin; i < range.end; ++i) {
    if (i > range.begin && !(*this)[i].gap.empty()) text += ' ';
    text += (*this)[i].text;
  }
  std::replace(text.begin(), text.end(), '\n', ' ');
  return text;
}

std::string Code::location(Index i) const {
  return files()[(*this)[i].file].path + ':' + std::to_string((*this)[i].line);
}

Error Code::error(Index i, const std::string& message) const {
  return Error(Status::compile_error, location(i) + ": error: " + message);
}

Error Code::unsupported(Index i, const std::string& feature) const {
  return needs_gpu(location(i), feature);
}

}  // namespace cudasim::compiler
