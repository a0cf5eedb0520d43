// One run of the driver: preprocess, translate, compile and link.
#pragma once

#include "options.h"

namespace cudasim::compiler {

// Throws Error.
void build(const Options& options);

}  // namespace cudasim::compiler
