// Advice, prefetches and attaching, for managed memory. Nothing moves here, so advice and
// prefetches are only checked, and kept by page for cudaMemRangeGetAttribute.
#pragma once

#include "machine/machine.h"

namespace cudasim {

void attach_to_host(Region& region);

// Without concurrent managed access, the host must keep off while a kernel that could use the
// allocation may be running. Returns such a kernel, or null.
const Task* kernel_that_holds(Region& region, const Clock& known);

}  // namespace cudasim
