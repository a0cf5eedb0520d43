// The grid maps (.map) and scenarios (.scen) of the Moving AI pathfinding benchmarks.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../../common/files.hpp"
#include "../../common/formats/plain_text.hpp"
#include "../../common/status.hpp"
#include "../../common/text.hpp"

namespace ladder {

struct GridMap {
  int width = 0, height = 0;
  std::vector<uint8_t> blocked;  // 0 or 1, in rows from top to bottom
};

struct Scenario {
  int start, goal;   // y * width + x
  double length;     // of the shortest path
  double precision;  // how far the file's rounding may have moved the length
  unsigned line;
};

namespace moving_ai {

constexpr int longest_side = 8192;
constexpr size_t most_file_bytes = size_t{1} << 27;

// Hands out the lines that are not blank, and knows where it is.
class Lines {
 public:
  Lines(std::string_view bytes, std::string name)
      : text_(decode_text(bytes, name, Alphabet::ascii)), name_(std::move(name)) {}
  Lines(const Lines&) = delete;  // rest_ points into text_

  // The words of the next line, or none at the end of the file.
  std::vector<std::string_view> next() {
    constexpr std::string_view blanks = " \t";
    constexpr size_t most_words = 64;
    std::vector<std::string_view> words;
    for (; words.empty() && !rest_.empty(); ++number_) {
      const std::string_view line = take_line(rest_);
      for (size_t at = line.find_first_not_of(blanks); at != line.npos;) {
        if (words.size() == most_words) refuse("the line has too many fields", number_ + 1);
        const size_t end = line.find_first_of(blanks, at);
        words.push_back(line.substr(at, end - at));
        at = line.find_first_not_of(blanks, end);
      }
    }
    return words;
  }

  unsigned number() const { return number_; }

  [[noreturn]] void refuse(const std::string& cause) const { refuse(cause, number_); }

  int integer(std::string_view word, const char* what, int least, int most) const {
    int value = 0;
    const char *const begin = word.data(), *const end = begin + word.size();
    const auto [stop, error] = std::from_chars(begin, end, value);
    if (error == std::errc() && stop == end && value >= least && value <= most) return value;
    refuse(format("%s %s is not a whole number from %d to %d", what, shown(word).c_str(), least,
                  most));
  }

 private:
  [[noreturn]] void refuse(const std::string& cause, unsigned line) const {
    throw BadInput(format("%s, line %u: %s", name_.c_str(), std::max(line, 1u), cause.c_str()));
  }

  std::string text_;
  std::string_view rest_ = text_;
  std::string name_;
  unsigned number_ = 0;
};

inline GridMap read_header(Lines& lines) {
  using Words = std::vector<std::string_view>;
  if (lines.next() != Words{"type", "octile"}) lines.refuse("a map starts with \"type octile\"");
  GridMap map;
  while (map.width == 0 || map.height == 0) {
    const Words words = lines.next();
    if (words.size() == 2 && words[0] == "height" && map.height == 0) {
      map.height = lines.integer(words[1], "the height", 1, longest_side);
    } else if (words.size() == 2 && words[0] == "width" && map.width == 0) {
      map.width = lines.integer(words[1], "the width", 1, longest_side);
    } else {
      lines.refuse(map.height == 0 ? "expected \"height ROWS\"" : "expected \"width COLUMNS\"");
    }
  }
  if (lines.next() != Words{"map"}) lines.refuse("expected \"map\"");
  return map;
}

// Ground and swamp can be walked on. Walls, trees and water cannot.
inline bool is_blocked(const Lines& lines, char terrain) {
  if (std::string_view(".GS").find(terrain) != std::string_view::npos) return false;
  if (std::string_view("@OTW").find(terrain) != std::string_view::npos) return true;
  lines.refuse(shown({&terrain, 1}) + " is not one of the terrains .GS@OTW");
}

inline int open_cell(const Lines& lines, const GridMap& map, const std::string& what,
                     std::string_view x_word, std::string_view y_word) {
  const int x = lines.integer(x_word, (what + "'s x").c_str(), 0, map.width - 1);
  const int y = lines.integer(y_word, (what + "'s y").c_str(), 0, map.height - 1);
  if (map.blocked[y * map.width + x]) {
    lines.refuse(format("%s (%d, %d) is blocked; is this the right map?", what.c_str(), x, y));
  }
  return y * map.width + x;
}

// BUCKET MAP WIDTH HEIGHT START_X START_Y GOAL_X GOAL_Y LENGTH. The map's name may hold spaces, so
// the numbers are counted from the end.
inline Scenario read_scenario(const Lines& lines, const std::vector<std::string_view>& words,
                              const GridMap& map) {
  if (words.size() < 9) lines.refuse(format("expected 9 fields, and found %zu", words.size()));
  const std::string_view* const numbers = &words[words.size() - 7];
  const int width = lines.integer(numbers[0], "the width", 1, longest_side);
  const int height = lines.integer(numbers[1], "the height", 1, longest_side);
  if (width != map.width || height != map.height) {
    lines.refuse(format("this scenario is for a %dx%d map, and the map is %dx%d", width, height,
                        map.width, map.height));
  }
  const int start = open_cell(lines, map, "the start", numbers[2], numbers[3]);
  const int goal = open_cell(lines, map, "the goal", numbers[4], numbers[5]);

  const std::string digits(numbers[6]);
  char* stop = nullptr;
  const double length = std::strtod(digits.c_str(), &stop);
  if (digits.find_first_not_of("0123456789.") != digits.npos || *stop != '\0' ||
      !std::isfinite(length)) {
    lines.refuse("the length " + shown(digits) + " is not a number such as 3.41421356");
  }
  // The oldest files give two decimals. Where there are fewer, zeros were dropped.
  const size_t point = std::min(digits.find('.'), digits.size() - 1);
  const double decimals = std::max<size_t>(digits.size() - 1 - point, 2);
  return {start, goal, length, std::pow(10.0, -decimals), lines.number()};
}

}  // namespace moving_ai

// Messages call the text `name`. Memory grows with the rows that are there, not with the header.
inline GridMap parse_grid_map(std::string_view text, const std::string& name) {
  moving_ai::Lines lines(text, name);
  GridMap map = moving_ai::read_header(lines);
  for (int y = 0; y < map.height; ++y) {
    const std::vector<std::string_view> words = lines.next();
    if (words.empty()) {
      lines.refuse(format("the file is cut short: it has %d of its %d rows", y, map.height));
    }
    if (words.size() > 1) lines.refuse("a row cannot hold spaces");
    if (words[0].size() != static_cast<size_t>(map.width)) {
      lines.refuse(format("this row has %zu cells, not %d", words[0].size(), map.width));
    }
    for (const char terrain : words[0])
      map.blocked.push_back(moving_ai::is_blocked(lines, terrain));
  }
  if (!lines.next().empty()) lines.refuse(format("more rows than the height, %d", map.height));
  return map;
}

// Every scenario must start and end on open cells of `map`.
inline std::vector<Scenario> parse_scenarios(std::string_view text, const std::string& name,
                                             const GridMap& map) {
  moving_ai::Lines lines(text, name);
  std::vector<std::string_view> words = lines.next();
  if (words.size() != 2 || words[0] != "version" || (words[1] != "1" && words[1] != "1.0")) {
    lines.refuse("scenarios start with \"version 1\"");
  }
  std::vector<Scenario> scenarios;
  while (!(words = lines.next()).empty()) {
    scenarios.push_back(moving_ai::read_scenario(lines, words, map));
  }
  if (scenarios.empty()) lines.refuse("the file has no scenarios");
  return scenarios;
}

inline GridMap read_grid_map(const std::string& path) {
  return parse_grid_map(as_chars(read_file(path, moving_ai::most_file_bytes)), path);
}

inline std::vector<Scenario> read_scenarios(const std::string& path, const GridMap& map) {
  return parse_scenarios(as_chars(read_file(path, moving_ai::most_file_bytes)), path, map);
}

}  // namespace ladder
