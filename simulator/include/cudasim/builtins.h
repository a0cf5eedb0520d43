// The variables through which a thread learns about itself.
#pragma once

#include "vector_types.h"

// Each component is a property that reads a special register, so the variable takes no memory.
#define CUDASIM_COMPONENT(ptx_name, axis)                \
  __declspec(property(get = read_##axis)) unsigned axis; \
  static CUDASIM_INTRINSIC unsigned read_##axis() {      \
    return __nvvm_read_ptx_sreg_##ptx_name##_##axis();   \
  }
#define CUDASIM_BUILTIN(name, which, ptx_name)                     \
  template <>                                                      \
  struct cudasim::BuiltinVector<cudasim::Builtin::which> {         \
    CUDASIM_COMPONENT(ptx_name, x)                                 \
    CUDASIM_COMPONENT(ptx_name, y)                                 \
    CUDASIM_COMPONENT(ptx_name, z)                                 \
    CUDASIM_INTRINSIC operator uint3() const { return {x, y, z}; } \
  };                                                               \
  constexpr cudasim::BuiltinVector<cudasim::Builtin::which> name{};

CUDASIM_BUILTIN(threadIdx, thread_index, tid)
CUDASIM_BUILTIN(blockIdx, block_index, ctaid)
CUDASIM_BUILTIN(blockDim, block_size, ntid)
CUDASIM_BUILTIN(gridDim, grid_size, nctaid)
#undef CUDASIM_BUILTIN
#undef CUDASIM_COMPONENT

constexpr int warpSize = 32;
