// Launches by kernels. A child starts when its parent's grid has ended, which is one of the orders
// that CUDA allows, and a tail launch when all other descendants have.
#pragma once

#include "machine/grid.h"
#include "runtime/operation.h"

namespace cudasim {

// A grid, and then all that it launches.
Operation operation_for(const Launch& launch);

// The functions of the runtime that a kernel may call.
Action serve_device_runtime(std::string_view name, const Call& call);

}  // namespace cudasim
