// What clang printed, taken apart.
#pragma once

#include <string>
#include <vector>

namespace cudasim::driver {

struct Position {
  std::string file;
  long line = 0, column = 0;

  std::string file_and_line() const { return file + ':' + std::to_string(line); }
};

struct Remark {
  Position position;
  std::string words;
};

struct Diagnostic : Remark {
  bool is_error = false;
  std::vector<Remark> notes;
  std::string text;  // as printed, with its notes and quoted source lines
};

using Diagnostics = std::vector<Diagnostic>;

Diagnostics parse_diagnostics(const std::string& messages);

Diagnostics errors_among(Diagnostics diagnostics);

void show(const Diagnostics& diagnostics);

// Throws Error with a message in clang's form.
[[noreturn]] void refuse(const Position& position, const std::string& words);

}  // namespace cudasim::driver
