#pragma once

#include "machine/memory_map.h"

namespace cudasim {

// Clang fills a local array or struct from a table in global memory, where nvcc sets registers. So
// reading one is no traffic.
inline bool is_compiler_table(const Region& region) {
  return region.name.rfind("__const_$_", 0) == 0;
}

}  // namespace cudasim
