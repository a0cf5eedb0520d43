// Splits the preprocessor's output into tokens that remember their file and line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cudasim::compiler {

// `<` and `>` are always tokens of their own, since `>>>` may close templates, a launch, or both.
enum class TokenKind { word, number, string, character, punctuation, directive, end };

struct Token {
  TokenKind kind;
  std::string_view text;
  std::string_view gap;  // the white space, comments and line markers before it
  int file;              // an index into Tokenized::files
  int line;
  bool from_system_header;
};

struct SourceFile {
  std::string path;
  bool is_system_header;
  std::string included_at;  // "FILE:LINE"
};

struct Tokenized {
  std::vector<Token> tokens;  // the last is of kind `end`; gaps and texts add up to the input
  std::vector<SourceFile> files;
};

// Accepts any text. The result points into it. `path` names it until its first line marker.
Tokenized tokenize(std::string_view text, const std::string& path);

// A path as it is written in a line marker.
std::string quote_path(std::string_view path);

}  // namespace cudasim::compiler
