// The few things that the driver does to strings. std::regex would take longer than the build.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cudasim::driver {

inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// What follows the first `marker`, or nothing if there is none.
std::string_view after(std::string_view text, std::string_view marker);

// What precedes the first `marker`, or all if there is none.
inline std::string_view before(std::string_view text, std::string_view marker) {
  return text.substr(0, text.find(marker));
}

// The number that `text` starts with, or 0.
long leading_number(std::string_view text);

bool is_name_character(char c);

// The letters, digits, `_` and `$` that `text` starts with.
std::string_view leading_name(std::string_view text);

std::vector<std::string_view> lines_of(std::string_view text);

// In double quotes, with `\` and `"` escaped.
std::string in_quotes(std::string_view text);

// `patterns` are shell patterns with spaces between them.
bool matches_any(std::string_view name, const char* patterns);

// A C++ symbol as a person would write it; any other as it is.
std::string demangled(const std::string& symbol);

}  // namespace cudasim::driver
