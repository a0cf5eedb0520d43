// Launches from kernels become calls that the machine serves. Before version 22, clang compiles one
// as it does on the host: it pushes the configuration, and calls the kernel if that succeeds. Later
// versions pack the arguments into a buffer, and hand that to the push.
#pragma once

#include "driver/ir/module.h"

namespace cudasim::driver::ir {

void lower_child_launches(Module& module);

}  // namespace cudasim::driver::ir
