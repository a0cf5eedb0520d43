// Changes to a file's tokens. The gaps between tokens are never touched and no added text holds a
// newline, so every line keeps its number.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "code.h"

namespace cudasim::compiler {

class Edits {
 public:
  void insert_before(Index i, const std::string& text) { edits_[i].before += text; }
  void insert_after(Index i, const std::string& text) { edits_[i].after += text; }
  void replace(Index i, const std::string& text) { edits_[i].replacement = text; }
  void erase(Range range);

  // A name that no other call returns, for something that the translator declares.
  std::string fresh_name(const std::string& purpose);

  std::string apply_to(const Code& code) const;

 private:
  struct Edit {
    std::string before;
    std::optional<std::string> replacement;
    std::string after;
  };

  std::map<Index, Edit> edits_;
  int names_made_ = 0;
};

}  // namespace cudasim::compiler
