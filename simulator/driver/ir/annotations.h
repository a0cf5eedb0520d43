// What the simulator's headers say about a kernel with the `annotate` attribute.
#pragma once

#include <string>

#include "driver/ir/module.h"

namespace cudasim::driver::ir {

// Removes the module's annotations, which PTX cannot hold, and returns `.cudasim.cluster` lines.
std::string take_annotations(Module& module);

}  // namespace cudasim::driver::ir
