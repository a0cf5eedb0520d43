// Comes before CCCL's header of this name, which holds back the instructions that an old clang's
// PTX version lacks. Here the machine reads them, not clang, so every clang passes for a new one.
#pragma once

#include <cuda/std/__cccl/compiler.h>

#ifdef __CUDA__
#pragma push_macro("_CCCL_CUDA_COMPILER_CLANG")
#undef _CCCL_CUDA_COMPILER_CLANG
#define _CCCL_CUDA_COMPILER_CLANG() (19, 1)
#endif

#include_next <cuda/std/__cccl/ptx_isa.h>

#ifdef __CUDA__
#pragma pop_macro("_CCCL_CUDA_COMPILER_CLANG")
#endif
