// Puts into words the accesses that miss the memory they were meant for.
#pragma once

#include "machine/machine.h"

namespace cudasim {

class BoundsChecker : public Listener {
 public:
  explicit BoundsChecker(Machine& machine) : machine_(machine) {}

  void on_stray_access(const StrayAccess& access) override;
  void on_bad_index(const BadIndex& index) override;

 private:
  Machine& machine_;
};

// "reads 4 bytes at byte 680 of the 676-byte cudaMalloc allocation"
std::string describe_access(AccessKind kind, std::size_t size, const Region& region,
                            std::ptrdiff_t offset);

// What follows that, for an access outside the region or after its end of life.
std::string explain_overrun(const Region& region, std::ptrdiff_t offset);
std::string explain_use_after_free(const Region& region);

}  // namespace cudasim
