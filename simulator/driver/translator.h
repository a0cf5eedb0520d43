// Turns preprocessed CUDA into C++ that calls the simulator (see cudasim/lowering.h). Every line
// keeps its number, so errors and findings point into the user's own files.
#pragma once

#include <string>

#include "code.h"

namespace cudasim::compiler {

// Throws Error for malformed CUDA syntax and for what the simulator cannot do. Mistakes in plain
// C++ are left for the host compiler.
std::string translate(const Code& code);

}  // namespace cudasim::compiler
