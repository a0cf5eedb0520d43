// In an asm with operands, nvcc lets `%laneid` stand for `%%laneid`.

#include <algorithm>
#include <cctype>

#include "driver/rewrites/rewrites.h"

namespace cudasim::driver {

// `%0` and `%l0` are operands. Clang names only the first slip, so all adjacent strings are mended.
bool rewrite_register_names(SourceFile& file, size_t offset) {
  const std::string &code = file.code(), &text = file.text();
  if (offset >= code.size() || code[offset] != '"') return false;
  const auto byte = [&](size_t i) { return static_cast<unsigned char>(text[i]); };
  bool changed = false;
  const size_t end = std::min(code.find_first_not_of("\" \t\r\n", offset), code.size());
  for (size_t i = code.find_last_not_of('"', offset) + 1; i + 2 <= end; ++i) {
    if (code[i] != '"' || text[i] != '%') continue;
    if (std::isalpha(byte(i + 1)) && !std::isdigit(byte(i + 2))) changed |= file.insert(i, "%");
    ++i;
  }
  return changed;
}

}  // namespace cudasim::driver
