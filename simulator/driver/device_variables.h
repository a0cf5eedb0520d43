// __device__, __constant__ and __managed__ variables keep their definitions, and tell the runtime
// that their bytes are device memory.
#pragma once

#include <string>
#include <string_view>

#include "code.h"
#include "edits.h"

namespace cudasim::compiler {

// `keyword` is a __device__, __constant__ or __managed__. It may turn out to qualify a function.
void lower_device_variables(const Code& code, Index keyword, Edits& edits);

// In device code, a static local lives in device memory without saying so. `keyword` is the
// __global__ or __device__ of a function.
void lower_static_locals(const Code& code, Index keyword, Edits& edits);

// Puts unused bytes before each of these variables, so that running off the end of one never lands
// in the next. C++ has no way to ask for that, so it is done to the compiler's assembly.
std::string separate_device_variables(std::string_view assembly);

}  // namespace cudasim::compiler
