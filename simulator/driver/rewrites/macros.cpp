#include "driver/rewrites/macros.h"

#include <algorithm>

#include "driver/text.h"

namespace cudasim::driver {
namespace {

// The offsets of `name` as a whole word, from `start` to `end`.
std::vector<size_t> occurrences(std::string_view code, std::string_view name, size_t start,
                                size_t end) {
  std::vector<size_t> offsets;
  for (size_t i = start; i < std::min(end, code.size()); ++i) {
    const std::string_view word = leading_name(code.substr(i));
    if (!word.empty() && word == name) offsets.push_back(i);
    i += word.size();
  }
  return offsets;
}

}  // namespace

MacroArgument macro_argument_at(const SourceFile& file, size_t offset) {
  const std::string& code = file.code();
  size_t commas = 0;
  for (int depth = 0; offset > 0 && code[offset - 1] != ';';) {
    --offset;
    depth += (code[offset] == ')') - (code[offset] == '(');
    if (depth == 0 && code[offset] == ',') ++commas;
    if (depth >= 0) continue;
    size_t start = offset;
    while (start > 0 && is_name_character(code[start - 1])) --start;
    return {code.substr(start, offset - start), commas};
  }
  return {};
}

std::vector<size_t> uses_of(const MacroArgument& argument, const SourceFile& file) {
  const std::string_view code = file.code();
  std::vector<size_t> uses;
  for (const size_t define : occurrences(code, "define", 0, code.size())) {
    const size_t name = std::min(code.find_first_not_of(" \t", define + 6), code.size());
    if (!starts_with(code.substr(name), argument.macro + '(')) continue;
    std::string_view rest = before(after(code.substr(name), "("), ")");
    for (size_t i = 0; i < argument.index; ++i) rest = after(rest, ",");
    const std::string_view parameter =
        leading_name(rest.substr(std::min(rest.find_first_not_of(" \t"), rest.size())));
    const auto found = occurrences(code, parameter, code.find(')', name), code.find('\n', name));
    uses.insert(uses.end(), found.begin(), found.end());
  }
  return uses;
}

}  // namespace cudasim::driver
