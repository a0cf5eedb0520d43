// Tells a program that needs more of CUDA than the simulator has from a program that is wrong.
#pragma once

#include "driver/diagnostics.h"

namespace cudasim::driver {

// Throws Error, naming the feature, if that is the cause of a compiler's first error.
// `lacks_a_header` says that the program includes one of NVIDIA's that the simulator does not have.
void refuse_missing_feature(const Diagnostic& error, bool lacks_a_header);

}  // namespace cudasim::driver
