// Makes a program of objects. A CUDA function that the headers declare and nothing defines links
// all the same: a stub takes its place, and names it if it is ever called.
#pragma once

#include <string>

#include "driver/options.h"
#include "driver/system.h"

namespace cudasim::driver {

// Writes an object with a weak stub for each CUDA function that `objects` call. It must be linked
// after the runtime, or the linker would not look there for the real ones.
void write_stubs(const Arguments& objects, const std::string& stubs, Workshop& workshop);

void link_program(const Arguments& objects, const std::string& program, const Options& options,
                  Workshop& workshop);

}  // namespace cudasim::driver
