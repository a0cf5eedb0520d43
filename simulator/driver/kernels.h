// __global__ void k(P) { B }  becomes  void k(P) { run_kernel("k", 0, [=]() mutable { B }); }.
//
// A kernel stays an ordinary function, so overloads, templates, default arguments and pointers to
// kernels need no help. Each simulated thread runs its own copy of the lambda.
#pragma once

#include <vector>

#include "code.h"
#include "edits.h"

namespace cudasim::compiler {

// `keyword` is a __global__.
void lower_kernel(const Code& code, Index keyword, Edits& edits);

// Throws Error for k(x) where k can only be a kernel. The runtime catches the less certain cases.
void refuse_plain_calls(const Code& code, const std::vector<Index>& keywords);

}  // namespace cudasim::compiler
