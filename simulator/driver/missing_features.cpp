#include "missing_features.h"

#include <set>
#include <sstream>

#include "installation.h"
#include "toolkit.h"

namespace cudasim::compiler {
namespace {

// The line of a compiler's messages that reports its first error.
std::string first_error(const std::string& messages) {
  std::istringstream lines(messages);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error: ") != line.npos) return line;
  }
  return "";
}

// As g++ and clang++ put it.
bool says_undeclared(const std::string& error) {
  for (const char* words :
       {"not declared", "not been declared", "not name a", "not a member", "declared void",
        "undeclared", "unknown type", "no member named", "no template named"}) {
    if (error.find(words) != error.npos) return true;
  }
  return false;
}

// A stand-in header refuses a template argument with a static_assert in these words, up to a `;`.
void refuse_asserted_feature(const Code& code, const std::string& error,
                             const std::string& messages) {
  const std::string words = "the simulator does not support ";
  const size_t found = error.rfind(words);
  if (found == error.npos) return;
  const size_t start = found + words.size();
  const std::string feature = error.substr(start, error.find(';', start) - start);
  for (Index i = 0; i < code.size(); ++i) {
    // "In file included from" names a line of the user's too, but no token is on that line.
    if (!code[i].from_system_header && messages.find(code.location(i) + ':') != messages.npos) {
      throw needs_gpu(code.location(i), feature);
    }
  }
}

void refuse_removed_api(const Code& code, Index i, const std::string& error) {
  if (code[i].from_system_header || !code.is_word(i) || !code.is_any(i + 1, {"(", "<"})) return;
  const std::string name(code[i].text), successor = successor_of_removed_api(name);
  if (!successor.empty() && error.find(code.location(i) + ':') != error.npos &&
      error.find(name, error.find("error: ")) != error.npos) {
    throw code.error(i, name + " has been removed from CUDA; use " + successor);
  }
}

}  // namespace

// g++ says "FILE:LINE:COLUMN: fatal error: NAME: No such file", and clang++ "'NAME' file not
// found".
void refuse_missing_toolkit_header(const std::string& messages) {
  const std::string error = first_error(messages), label = ": fatal error: ";
  const size_t found = error.find(label);
  if (found == error.npos) return;
  const size_t start = error.find_first_not_of('\'', found + label.size());
  if (start == error.npos) return;
  const std::string header = error.substr(start, error.find_first_of(":'", start) - start);
  if (is_toolkit_header(header)) {
    throw needs_gpu(error.substr(0, error.rfind(':', found - 1)), '<' + header + '>');
  }
}

// A user's own header may share a name with one of NVIDIA's, so only system headers count.
void refuse_installed_toolkit_header(const Code& code) {
  constexpr int deepest_name = 3;  // as in <cuda/std/atomic>
  for (const SourceFile& file : code.files()) {
    if (!file.is_system_header || file.path.rfind(installation::include_folder, 0) == 0) continue;
    size_t slash = file.path.size();
    for (int depth = 0; depth < deepest_name && slash != 0 && slash != file.path.npos; ++depth) {
      slash = file.path.rfind('/', slash - 1);
      const std::string name = file.path.substr(slash + 1);
      const bool is_folder_of_toolkit = name.rfind("cuda/include/", 0) == 0;  // not <cuda/...>
      if (is_toolkit_header(name) && !is_folder_of_toolkit) {
        throw needs_gpu(file.included_at, '<' + name + '>');
      }
    }
  }
}

void refuse_missing_api(const Code& code, const std::string& messages) {
  const std::string error = first_error(messages);
  refuse_asserted_feature(code, error, messages);
  if (!says_undeclared(error)) return;
  std::set<std::string_view> already_seen;
  for (Index i = 0; i < code.size(); ++i) {
    if (code.is(i - 1, "::") && code.is_word(i - 2) && !code[i].from_system_header) {
      const std::string member = code.spelling({i - 2, i + 1});
      if (is_missing_member(member) && error.find(code.location(i) + ':') != error.npos &&
          error.find(code[i].text, error.find("error: ")) != error.npos) {
        throw needs_gpu(code.location(i), member);
      }
    }
    refuse_removed_api(code, i, error);
    // A name that appears first in a system header is declared there.
    if (!code.is_word(i) || !already_seen.insert(code[i].text).second ||
        code[i].from_system_header) {
      continue;
    }
    const std::string name(code[i].text);
    if (is_advanced_api(name) && error.find(code.location(i) + ':') != error.npos) {
      throw needs_gpu(code.location(i), name);
    }
  }
}

}  // namespace cudasim::compiler
