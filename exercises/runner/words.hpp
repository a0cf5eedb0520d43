// Small things that every part of the runner does with text and files.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/plain_text.hpp"

namespace runner {

namespace fs = std::filesystem;
using ladder::BadInput, ladder::CannotRun, ladder::format, ladder::Status;
using Words = std::vector<std::string>;

inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

inline bool is_among(const std::string& word, const Words& words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

inline std::string trimmed(std::string_view text, const char* spare = " \t\r\n") {
  const size_t first = text.find_first_not_of(spare);
  if (first == text.npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(spare) + 1 - first));
}

inline std::string lower_case(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

inline Words lines_of(std::string_view text) {
  Words lines;
  while (!text.empty()) lines.emplace_back(ladder::take_line(text));
  return lines;
}

inline std::string joined(const Words& words, const std::string& between) {
  std::string text;
  for (size_t i = 0; i < words.size(); ++i) text += (i == 0 ? "" : between) + words[i];
  return text;
}

inline void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

// Keeps control characters from a terminal.
inline std::string printable(std::string line) {
  for (char& c : line) c = static_cast<unsigned char>(c) < ' ' && c != '\t' ? '?' : c;
  return line;
}

inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

constexpr size_t largest_source = 1 << 20;

inline std::string read_bytes(const fs::path& file, size_t most_bytes = largest_source) {
  return std::string(ladder::as_chars(ladder::read_file(file, most_bytes)));
}

inline bool is_file(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

inline bool is_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

// Also true of a link that leads nowhere.
inline bool is_taken(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

inline bool is_same_place(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

// Empty for a file that is not there, or cannot be read.
inline std::string contents_if_any(const fs::path& file) {
  try {
    return is_file(file) ? read_bytes(file) : "";
  } catch (const BadInput&) {
    return "";
  }
}

inline bool have_same_contents(const fs::path& a, const fs::path& b) {
  const std::string contents = contents_if_any(a);
  return !contents.empty() && contents == contents_if_any(b);
}

}  // namespace runner
