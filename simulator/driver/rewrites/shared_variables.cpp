// A __shared__ variable with a constructor: its declaration moves into a struct, which a union
// holds unconstructed, and its name becomes a reference. The macros are in cudasim/rewrites.h.

#include <algorithm>
#include <vector>

#include "driver/rewrites/rewrites.h"
#include "driver/text.h"

namespace cudasim::driver {
namespace {

// The start of the statement that holds `offset`. A type may be defined in it.
size_t statement_start(const SourceFile& file, size_t offset) {
  const std::string& code = file.code();
  size_t end = offset;
  if (const size_t brace = code.find_last_not_of(" \t\r\n", offset - 1);
      brace != std::string::npos && code[brace] == '}') {
    end = brace;
    for (int depth = 1; depth > 0 && end > 0;) {
      --end;
      depth += (code[end] == '}') - (code[end] == '{');
    }
  }
  size_t start = end == 0 ? 0 : code.find_last_of(";{}", end - 1) + 1;
  if (file.is_in_directive(offset)) {
    const size_t definition = code.find("define", file.line_start(offset)) + 6;
    const size_t name = code.find_first_not_of(" \t", definition);
    size_t body = name + leading_name(std::string_view(code).substr(name)).size();
    if (code[body] == '(') body = code.find(')', body) + 1;
    return std::max(start, body + 1);
  }
  for (size_t line = end; line > start; --line) {
    if (code[line - 1] == '\n' && file.is_in_directive(line - 1)) return line;
  }
  return std::min(code.find_first_not_of(" \t\r\n\xEF\xBB\xBF", start), offset);
}

// The names in `a[2], *b`; none if one has an initialiser, which nvcc refuses too.
std::vector<std::string> declared_names(std::string_view declarators) {
  std::vector<std::string> names;
  int depth = 0;
  bool expects_name = true;
  for (size_t i = 0; i < declarators.size(); ++i) {
    const char c = declarators[i];
    if (depth == 0 && (c == '=' || c == '{')) return {};
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (depth == 0 && c == ',') expects_name = true;
    if (expects_name && is_name_character(c)) {
      names.emplace_back(leading_name(declarators.substr(i)));
      if (starts_with(declarators.substr(i + names.back().size()), "(")) return {};
      expects_name = false;
    }
  }
  return names;
}

// Blanks each of the words that a member cannot have, and says whether __shared__ was among them.
bool remove_storage_classes(SourceFile& file, size_t start, size_t end) {
  const std::string_view code = file.code();
  if (!contains(code.substr(start, end - start), "__shared__")) return false;
  for (size_t i = start; i < end; ++i) {
    const std::string_view name = leading_name(code.substr(i));
    if (matches_any(name, "__shared__ __device__ static"))
      file.overwrite(i, std::string(name.size(), ' '));
    i += name.size();
  }
  return true;
}

}  // namespace

bool rewrite_shared_variable(SourceFile& file, size_t offset) {
  const std::string& code = file.code();
  if (offset == 0 || offset >= code.size()) return false;
  const bool is_in_macro = file.is_in_directive(offset);
  const size_t start = statement_start(file, offset);
  const size_t end = std::min(code.find_first_of(is_in_macro ? ";\r\n" : ";", offset), code.size());
  const auto names = declared_names(std::string_view(code).substr(offset, end - offset));
  if (names.empty() || start > offset || !remove_storage_classes(file, start, offset)) return false;

  std::string ending = "; CUDASIM_SHARED_END(" + names.front() + ')';
  for (const std::string& name : names)
    ending += " CUDASIM_SHARED_NAME(" + names.front() + ", " + name + ')';
  return file.insert(start, "CUDASIM_SHARED_BEGIN(" + names.front() + ") ") &&
         file.insert(end, ending);
}

}  // namespace cudasim::driver
