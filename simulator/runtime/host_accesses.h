// Host code's own loads and stores. It is compiled with -fsanitize=thread, which puts a call before
// each, and these files supply the functions in place of ThreadSanitizer.
#pragma once

#include "machine/machine.h"

namespace cudasim {

// Null until the machine has been made, before which there is nothing to check.
inline Machine* watching_machine = nullptr;

// For free and delete: reports a pointer that came from CUDA, and says whether it was one.
bool report_if_cudas(const void* pointer);

}  // namespace cudasim
