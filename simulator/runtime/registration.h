// What the host's names for kernels and device variables stand for. Clang's code registers them
// before main starts.
#pragma once

#include "machine/program.h"

namespace cudasim {

// On the current device. Null for an address that is no kernel's or variable's.
Kernel* kernel_named_by(const void* address);
Region* variable_named_by(const void* symbol);

}  // namespace cudasim
