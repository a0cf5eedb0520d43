#include "driver/rewrites/source_file.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "driver/text.h"

namespace cudasim::driver {
namespace {

size_t length_through(std::string_view text, std::string_view end, size_t from) {
  const size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

// Each of these gives the length of what `text` starts with, or 0 if it starts with something else.
size_t comment_or_splice(std::string_view text) {
  if (starts_with(text, "//")) return before(text, "\n").size();
  if (starts_with(text, "/*")) return length_through(text, "*/", 2);
  return starts_with(text, "\\\n") || starts_with(text, "\\\r\n") ? length_through(text, "\n", 0)
                                                                  : 0;
}

size_t literal(std::string_view text) {
  if (starts_with(text, "R\"")) {
    return length_through(text, ')' + std::string(before(text.substr(2), "(")) + '"', 2);
  }
  if (text[0] != '"' && text[0] != '\'') return 0;
  for (size_t i = 1; i < text.size() && text[i] != '\n'; i += text[i] == '\\' ? 2 : 1) {
    if (text[i] == text[0]) return i + 1;
  }
  return 0;
}

// A number may hold apostrophes.
size_t word(std::string_view text) {
  size_t length = leading_name(text).size();
  while (std::isdigit(static_cast<unsigned char>(text[0])) &&
         starts_with(text.substr(length), "'")) {
    length += 1 + leading_name(text.substr(length + 1)).size();
  }
  return length;
}

}  // namespace

SourceFile::SourceFile(std::string text) : text_(std::move(text)) {
  for (size_t i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\r' && text_[i + 1] != '\n') text_[i] = '\n';  // clang ends a line there too
  }
  while (code_.size() < text_.size()) {
    const std::string_view rest = std::string_view(text_).substr(code_.size());
    if (const size_t length = comment_or_splice(rest)) {
      code_.append(length, ' ');
    } else if (const size_t quoted = literal(rest)) {
      code_.append(quoted, '"');
    } else {
      code_.append(rest.substr(0, std::max<size_t>(word(rest), 1)));
    }
  }
}

size_t SourceFile::offset_of(const Position& position) const {
  size_t offset = 0;
  for (long line = 1; line < position.line; ++line) offset = length_through(text_, "\n", offset);
  return std::min(offset + position.column - 1, text_.size());
}

size_t SourceFile::line_start(size_t offset) const {
  return offset == 0 ? 0 : code_.rfind('\n', offset - 1) + 1;
}

bool SourceFile::is_in_directive(size_t offset) const {
  const size_t first = code_.find_first_not_of(" \t\xEF\xBB\xBF", line_start(offset));
  return first < offset && code_[first] == '#';
}

bool SourceFile::insert(size_t offset, const std::string& insertion) {
  return insertions_.emplace(offset, insertion).second;
}

bool SourceFile::overwrite(size_t offset, const std::string& replacement) {
  if (code_.compare(offset, replacement.size(), replacement) == 0) return false;
  text_.replace(offset, replacement.size(), replacement);
  code_.replace(offset, replacement.size(), replacement);
  return is_overwritten_ = true;
}

// After each insertion the line starts afresh, with its number and indented to its column. That
// cannot be done in a macro's definition.
std::string SourceFile::changed_text() const {
  std::string changed;
  size_t copied = 0;
  for (const auto& [offset, insertion] : insertions_) {
    changed.append(text_, copied, offset - copied).append(insertion);
    copied = offset;
    if (is_in_directive(offset) || (offset > 0 && code_.compare(offset - 1, 2, "\"\"") == 0))
      continue;
    const std::string_view passed(text_.data(), offset);
    changed +=
        "\n#line " + std::to_string(std::count(passed.begin(), passed.end(), '\n') + 1) + '\n';
    changed.append(offset - (passed.rfind('\n') + 1), ' ');
  }
  return changed.append(text_, copied);
}

}  // namespace cudasim::driver
