// k<<<grid, block>>>(x)  becomes  (::cudasim::push_launch(grid, block), k(x)).
#pragma once

#include "code.h"
#include "edits.h"

namespace cudasim::compiler {

bool opens_launch(const Code& code, Index i);

// `open` is the first `<` of a launch.
void lower_launch(const Code& code, Index open, Edits& edits);

}  // namespace cudasim::compiler
