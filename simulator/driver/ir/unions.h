// A union's type in the IR is that of one member, and the back end passes and returns a value field
// by field. So it loses what another member keeps in that member's padding. Here a value that holds
// such a union travels as a pointer, or as an array of integers that covers all of it.
#pragma once

#include "driver/ir/module.h"

namespace cudasim::driver::ir {

void keep_unions_whole(Module& module);

}  // namespace cudasim::driver::ir
