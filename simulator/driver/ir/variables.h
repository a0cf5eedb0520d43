// Changes to a module's variables.
#pragma once

#include <string>

#include "driver/ir/module.h"

namespace cudasim::driver::ir {

// Removes the references that stand for rewritten __shared__ variables, which no code reads, and
// returns `.cudasim.name` lines, so that reports call those variables by their old names.
std::string take_shared_aliases(Module& module);

// `.cudasim.type` lines, from which a trace knows the shape of each __shared__ array.
std::string shared_types(const Module& module);

// Clang 14's back end dies on `__device__ int* p = table + 1`, but not on an array of one such
// pointer. So that is what `p` becomes.
void wrap_pointers_into_variables(Module& module);

}  // namespace cudasim::driver::ir
