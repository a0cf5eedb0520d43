// nvcc copies `(float4&)in[i]` in one access of 16 bytes. Clang keeps the alignment of `in[i]`, and
// its IR then looks like a copy of any four floats. By way of a pointer, the alignment is float4's.

#include "driver/rewrites/rewrites.h"
#include "driver/text.h"

namespace cudasim::driver {
namespace {

constexpr const char* blanks = " \t\r\n";

// Removes the last name or sign from `code`.
std::string_view take_last_token(std::string_view& code) {
  const size_t end = code.find_last_not_of(blanks) + 1;
  size_t start = end;
  while (start > 0 && is_name_character(code[start - 1])) --start;
  if (start == end && end > 0) --start;
  const std::string_view token = code.substr(start, end - start);
  code = code.substr(0, start);
  return token;
}

size_t next_token(std::string_view code, size_t offset) {
  return std::min(code.find_first_not_of(blanks, offset + 1), code.size());
}

// In a declaration, such as `void f(float4&) const`, no value follows the bracket.
bool starts_with_value(std::string_view code) {
  const std::string_view name = leading_name(code);
  if (name.empty()) return starts_with(code, "*") || starts_with(code, "(");
  return !matches_any(name, "const volatile noexcept override final throw __*");
}

bool rewrite_reference_cast(SourceFile& file, size_t ampersand) {
  const std::string_view code = file.code();
  std::string_view earlier = code.substr(0, ampersand);
  std::string_view type = take_last_token(earlier);
  if (type == "const") type = take_last_token(earlier);
  if (!matches_any(type, "*char[24] *short[24] *int[24] *long[24] float[24] double[24]")) {
    return false;
  }
  std::string_view opening = take_last_token(earlier);
  if (opening == "const") opening = take_last_token(earlier);
  const size_t closing = next_token(code, ampersand);

  if (opening == "<" && code.substr(closing, 1) == ">") {
    return take_last_token(earlier) == "reinterpret_cast" &&
           file.overwrite(earlier.size(), "cudasim::recast ");
  }
  return opening == "(" && code.substr(closing, 1) == ")" &&
         starts_with_value(code.substr(next_token(code, closing))) &&
         file.insert(earlier.size(), " *") && file.overwrite(ampersand, "*") &&
         file.insert(closing + 1, "&");
}

}  // namespace

bool rewrite_reference_casts(SourceFile& file) {
  bool changed = false;
  for (size_t at = file.code().find('&'); at != std::string::npos;
       at = file.code().find('&', at + 1)) {
    changed |= rewrite_reference_cast(file, at);
  }
  return changed;
}

}  // namespace cudasim::driver
