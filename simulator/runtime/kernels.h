// The limits of a kernel, and the launches that they rule out.
#pragma once

#include "runtime/device.h"

namespace cudasim {

struct LaunchRefusal {
  cudaError_t error;
  std::string reason;
};

// Also gives the launch the clusters that its kernel declares.
std::optional<LaunchRefusal> check_launch(Launch& launch);

}  // namespace cudasim
