// nvcc compiles a file twice: for the host, and with __CUDA_ARCH__ defined for the device. The
// simulator builds one program, so it preprocesses twice and merges the two results:
//
//   kernels, __device__ functions and lambdas   the device's body
//   host functions                              the host's body
//   __host__ __device__ functions               both, chosen by on_device()
//   whatever only one side declares             kept
#pragma once

#include <string>

#include "code.h"

namespace cudasim::compiler {

// Returns preprocessed CUDA in which every token keeps its file and line. Throws Error where one
// program cannot hold both, such as for a constant or a type that differs between the sides.
std::string merge_host_and_device(const Code& host, const Code& device);

}  // namespace cudasim::compiler
