// Finds threads of a block that wait at different barriers.
#pragma once

#include "machine/machine.h"

namespace cudasim {

class BarrierChecker : public Listener {
 public:
  explicit BarrierChecker(Machine& machine) : machine_(machine) {}

  void on_barrier(const Warp& warp, Lanes lanes, bool is_first) override;

 private:
  Machine& machine_;
};

}  // namespace cudasim
