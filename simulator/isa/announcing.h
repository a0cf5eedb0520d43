// Code that tells the machine's listeners of its branches, waits and the like. It is a decoder of
// its own, so that ordinary runs do not pay for it.
#pragma once

#include "machine/program.h"

namespace cudasim {

void decode_announcing(Program& program, Kernel& kernel, Routine& routine);

}  // namespace cudasim
