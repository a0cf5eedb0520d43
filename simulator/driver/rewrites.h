#pragma once
#include "driver/diagnostics.h"
#include "driver/system.h"
namespace cudasim::driver {
class Rewrites {
 public:
  explicit Rewrites(Workshop&) {}
  Arguments flags() const { return {}; }
  bool mend(const Diagnostics&) { return false; }
};
}  // namespace cudasim::driver
