// What lies behind the handles of CUDA arrays.
#pragma once

#include "isa/texture.h"

// A GPU stores an array in a secret order. Here it is plain device memory, row after row.
struct cudaArray {
  cudasim::Texels texels;
  cudaExtent extent;  // as it was asked for: an unused dimension is 0
  unsigned flags;
};

namespace cudasim {

bool is_live_array(cudaArray_const_t array);
bool is_valid_format(const cudaChannelFormatDesc& format);

}  // namespace cudasim
