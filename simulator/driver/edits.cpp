#include "edits.h"

#include <algorithm>

namespace cudasim::compiler {

void Edits::erase(Range range) {
  for (Index i = range.begin; i < range.end; ++i) replace(i, "");
}

std::string Edits::fresh_name(const std::string& purpose) {
  return "cudasim_" + purpose + '_' + std::to_string(++names_made_);
}

std::string Edits::apply_to(const Code& code) const {
  std::string text;
  for (Index i = 0; i <= code.size(); ++i) {
    const Token& token = code[i];
    text += token.gap;
    const auto found = edits_.find(i);
    if (found == edits_.end()) {
      text += token.text;
      continue;
    }
    const Edit& edit = found->second;
    text += edit.before;
    if (edit.replacement) {
      text += *edit.replacement;
      // A raw string can span lines.
      text.append(std::count(token.text.begin(), token.text.end(), '\n'), '\n');
    } else {
      text += token.text;
    }
    text += edit.after;
  }
  return text;
}

}  // namespace cudasim::compiler
