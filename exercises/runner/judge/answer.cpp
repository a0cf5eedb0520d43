#include "runner/judge/answer.hpp"

#include <utility>

namespace runner {
namespace {

std::string without_comments_or_spaces(std::string_view source) {
  std::string code;
  for (size_t at = 0; at < source.size();) {
    if (source.substr(at, 2) == "//") {
      at = source.find('\n', at);
    } else if (source.substr(at, 2) == "/*") {
      at = std::min(source.find("*/", at + 2), source.size()) + 2;
    } else if (const unsigned char c = source[at++]; !std::isspace(c)) {
      code += static_cast<char>(c);
    }
  }
  return code;
}

bool includes_own_file(std::string_view source) {
  const Words lines = lines_of(source);
  return std::any_of(lines.begin(), lines.end(), [](const std::string& line) {
    const std::string code = without_comments_or_spaces(line);
    return starts_with(code, "#include") && !starts_with(code, "#include<");
  });
}

}  // namespace

Answer::Answer(const fs::path& file, std::string name) : name_(std::move(name)) {
  try {
    if (!is_file(file)) throw BadInput("cannot read the file '" + name_ + "'");
    bytes_ = read_bytes(file);
    // A compiler lets comments be in any encoding that has no zero bytes.
    const bool has_zeros = bytes_.find('\0') != bytes_.npos;
    text_ = ladder::decode_text(bytes_, name_,
                                has_zeros ? ladder::Alphabet::unicode : ladder::Alphabet::ascii);
  } catch (const BadInput& error) {
    throw UnreadableAnswer(replaced(error.what(), file, name_));
  }
  ladder::write_file(copy_, text_);
  fs::create_directory_symlink(fs::absolute(file).parent_path(), neighbours_);
}

// The folder is searched only if need be: a program in it called `array` would hide <array>.
Words Answer::compiler_words() const {
  if (includes_own_file(text_)) return {copy_, "-I" + neighbours_.string()};
  return {copy_};
}

std::string Answer::with_own_names(const std::string& message) const {
  const std::string folder = name_.substr(0, name_.rfind('/') + 1);
  // The simulator gives paths from the folder that it runs in, and compilers give whole ones.
  const std::string relative = replaced(message, scratch_.path() / "", "");
  return replaced(replaced(relative, copy_.filename(), name_), neighbours_.filename() / "", folder);
}

bool plainly_does_nothing(std::string_view source) {
  const std::string code = without_comments_or_spaces(source);
  if (!contains(code, "solve")) return !includes_own_file(source);
  bool is_empty = false;
  for (size_t at = 0; (at = code.find("solve(", at)) != code.npos; ++at) {
    const std::string_view rest =
        std::string_view(code).substr(std::min(code.find_first_of("{;", at), code.size()));
    if (!starts_with(rest, "{")) continue;
    is_empty = starts_with(rest, "{}") || starts_with(rest, "{return;}") ||
               starts_with(rest, "{return0;}");
    if (!is_empty) return false;
  }
  return is_empty;
}

}  // namespace runner
