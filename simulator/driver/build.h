// One run of the driver: compile each file, and link.
#pragma once

#include "driver/options.h"

namespace cudasim::driver {

// Throws Error.
void build(const Options& options);

}  // namespace cudasim::driver
