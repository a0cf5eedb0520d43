// Warns of a call that allocates again and again, and whose memory is never freed. What is
// allocated once and kept to the end is no leak worth a word.
#pragma once

#include "machine/machine.h"

namespace cudasim {

class LeakChecker : public Listener {
 public:
  explicit LeakChecker(Machine& machine) : machine_(machine) {}

  void on_program_end() override;

 private:
  Machine& machine_;
};

}  // namespace cudasim
