// A source file, and changes to it that leave every line and column number as it was.
#pragma once

#include <map>
#include <string>

#include "driver/diagnostics.h"

namespace cudasim::driver {

class SourceFile {
 public:
  explicit SourceFile(std::string text);

  const std::string& text() const { return text_; }

  // The text with spaces for comments and line splices, and `"` for all of each literal.
  const std::string& code() const { return code_; }

  // The text's length if there is no such position.
  size_t offset_of(const Position& position) const;

  // Where the line of `offset` starts, counting spliced lines as one; and whether it has a `#`.
  size_t line_start(size_t offset) const;
  bool is_in_directive(size_t offset) const;

  // Puts `insertion` before `offset`. False if something is there already.
  bool insert(size_t offset, const std::string& insertion);

  // Writes over as many characters. False if they were the same.
  bool overwrite(size_t offset, const std::string& replacement);

  bool is_changed() const { return is_overwritten_ || !insertions_.empty(); }
  std::string changed_text() const;

 private:
  std::string text_, code_;
  std::map<size_t, std::string> insertions_;
  bool is_overwritten_ = false;
};

}  // namespace cudasim::driver
