// Gives the machine a kernel's loads and stores as a GPU would see them.
#pragma once

#include "driver/ir/module.h"
#include "driver/ir/places.h"

namespace cudasim::driver::ir {

// Clang copies a struct with memcpy, which the back end would split as it pleases or do byte by
// byte. A small copy becomes accesses as wide as its alignment, so that a float4 is one, and a
// large one becomes a call that the machine serves. Each store is also kept from being merged with
// another, dropped, or handed straight to a later load: it may be one side of a race.
void keep_accesses(Module& module, Places& places);

}  // namespace cudasim::driver::ir
