// Device code that clang's front end lets pass, and must not be run. Each throws Error, at the
// user's line.
#pragma once

#include <string>

#include "driver/ir/module.h"
#include "driver/ir/places.h"

namespace cudasim::driver::ir {

// A lambda that is written in host code, has no __device__, and is given to a kernel.
void refuse_host_lambdas(const Module& module, const Places& places);

// For when the back end has failed: clang 14's cannot divide or convert integers of 128 bits.
void refuse_wide_arithmetic(const Module& module, const Places& places);

// Only the back end knows the variables' sizes, so this also reads its PTX.
void refuse_too_much_shared_memory(const Module& module, const Places& places,
                                   const std::string& ptx);

}  // namespace cudasim::driver::ir
