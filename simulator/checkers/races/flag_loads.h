// Tells a volatile flag, which threads wait for, from volatile data, which just races.
#pragma once

#include "machine/program.h"

namespace cudasim {

// Whether the value that this load gets decides when a loop around it ends.
bool is_waited_for(const Program& program, Site site);

}  // namespace cudasim
