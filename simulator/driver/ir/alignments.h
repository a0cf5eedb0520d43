// In `*(float4*)&tile[i]`, nvcc trusts the cast and makes one access of 16 bytes. Clang keeps the
// alignment that `tile` was declared with, and would make four. This gives such accesses the
// alignment of their type. The IR no longer names that type, so it goes by where pointers come
// from.
#pragma once

#include "driver/ir/module.h"

namespace cudasim::driver::ir {

void trust_casts(Module& module);

}  // namespace cudasim::driver::ir
