// nvcc takes `alignas` anywhere in a declaration, as in `__shared__ alignas(128) int tile[64]`.
// Clang does so only for C's spelling of it.

#include "driver/rewrites/rewrites.h"
#include "driver/text.h"

namespace cudasim::driver {

bool rewrite_alignas(SourceFile& file, size_t offset) {
  const std::string_view word = "alignas";
  return leading_name(std::string_view(file.code()).substr(offset)) == word &&
         file.insert(offset + word.size(), "_Alignas") &&
         file.overwrite(offset, std::string(word.size(), ' '));
}

}  // namespace cudasim::driver
