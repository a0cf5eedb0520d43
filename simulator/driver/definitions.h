// Cuts a file, namespace or class into its declarations, so that two versions can be compared.
#pragma once

#include <string>
#include <vector>

#include "code.h"

namespace cudasim::compiler {

struct Definition {
  enum class Kind { scope, function, other };  // a scope is a namespace or a class

  Kind kind;
  Range range;
  Index body;       // the `{` of a scope or function
  std::string key;  // unique in its scope, and the same in both versions of the file
};

std::vector<Definition> split_definitions(const Code& code, Range range);

}  // namespace cudasim::compiler
