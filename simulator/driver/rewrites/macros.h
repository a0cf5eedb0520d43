// When clang refuses a macro's argument, it does not say where in the macro that argument is used.
#pragma once

#include <string>
#include <vector>

#include "driver/rewrites/source_file.h"

namespace cudasim::driver {

struct MacroArgument {
  std::string macro;  // empty if the offset is in nothing that looks like a call
  size_t index = 0;
};

MacroArgument macro_argument_at(const SourceFile& file, size_t offset);

// The offsets at which the file's definitions of that macro use that argument.
std::vector<size_t> uses_of(const MacroArgument& argument, const SourceFile& file);

}  // namespace cudasim::driver
