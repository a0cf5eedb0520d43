// cudaFree(p);  becomes  ::cudasim::Unchecked(), cudaFree(p);
#pragma once

#include "code.h"
#include "edits.h"

namespace cudasim::compiler {

// Whether token i starts a statement that calls a memory function and drops its result.
bool starts_unchecked_call(const Code& code, Index i);

void lower_unchecked_call(Index i, Edits& edits);

}  // namespace cudasim::compiler
