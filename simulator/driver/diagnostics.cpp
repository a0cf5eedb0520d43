#include "driver/diagnostics.h"

#include <algorithm>
#include <iostream>
#include <optional>
#include <utility>

#include "driver/error.h"
#include "driver/text.h"

namespace cudasim::driver {
namespace {

std::string without_colours(std::string_view line) {
  std::string plain;
  for (; !line.empty(); line = after(after(line, "\033["), "m")) plain += before(line, "\033[");
  return plain;
}

// Reads "FILE:LINE:COLUMN: KIND: WORDS". A quoted source line may hold ": error: " too.
std::optional<Remark> parse_remark(const std::string& line, const std::string& kind) {
  const std::string label = ": " + kind + ": ";
  const std::string place(before(line, label));
  if (place.size() == line.size()) return std::nullopt;
  const std::string words(after(line, label));
  if (matches_any(place, "clang clang++ clang-[0-9]* clang++-[0-9]*")) return Remark{{}, words};
  if (!matches_any(place, "*:[0-9]*:[0-9]*")) return std::nullopt;
  const size_t second = place.rfind(':'), first = place.rfind(':', second - 1);
  return Remark{{place.substr(0, first), leading_number(place.substr(first + 1)),
                 leading_number(place.substr(second + 1))},
                words};
}

}  // namespace

Diagnostics parse_diagnostics(const std::string& messages) {
  Diagnostics all;
  std::string includes;  // the lines that lead up to the next remark
  for (const std::string_view printed : lines_of(messages)) {
    const std::string line = without_colours(printed);
    if (matches_any(line, "[1-9]*generated?when?compiling* [1-9]*generated.")) continue;
    if (starts_with(line, "In file included from ")) {
      includes.append(printed) += '\n';
      continue;
    }
    auto error = parse_remark(line, "error");
    if (!error) error = parse_remark(line, "fatal error");
    if (const auto start = error ? error : parse_remark(line, "warning")) {
      all.push_back({*start, error.has_value(), {}, ""});
    } else if (all.empty() || starts_with(line, "error: ") || starts_with(line, "fatal error: ")) {
      all.push_back({{{}, line}, contains(line, "error"), {}, ""});
    } else if (const auto note = parse_remark(line, "note")) {
      all.back().notes.push_back(*note);
    }
    all.back().text.append(std::exchange(includes, "")).append(printed) += '\n';
  }
  return all;
}

Diagnostics errors_among(Diagnostics diagnostics) {
  diagnostics.erase(std::remove_if(diagnostics.begin(), diagnostics.end(),
                                   [](const Diagnostic& each) { return !each.is_error; }),
                    diagnostics.end());
  return diagnostics;
}

void show(const Diagnostics& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) std::cerr << diagnostic.text;
}

void refuse(const Position& position, const std::string& words) {
  throw Error(Status::compile_error, position.file_and_line() + ':' +
                                         std::to_string(position.column) + ": error: " + words);
}

}  // namespace cudasim::driver
