#include "driver/text.h"

#include <cxxabi.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <sstream>

namespace cudasim::driver {

std::string_view after(std::string_view text, std::string_view marker) {
  const size_t found = text.find(marker);
  return text.substr(found == std::string_view::npos ? text.size() : found + marker.size());
}

long leading_number(std::string_view text) {
  long number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '$';
}

std::string_view leading_name(std::string_view text) {
  return text.substr(0,
                     std::find_if_not(text.begin(), text.end(), is_name_character) - text.begin());
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text = after(text, "\n")) lines.push_back(before(text, "\n"));
  return lines;
}

std::string in_quotes(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '\\' || c == '"') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

bool matches_any(std::string_view name, const char* patterns) {
  const std::string terminated(name);
  std::istringstream list(patterns);
  for (std::string pattern; list >> pattern;) {
    if (fnmatch(pattern.c_str(), terminated.c_str(), 0) == 0) return true;
  }
  return false;
}

std::string demangled(const std::string& symbol) {
  if (!starts_with(symbol, "_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

}  // namespace cudasim::driver
