// Finds reads of memory that nothing has written.
#pragma once

#include "machine/machine.h"

namespace cudasim {

class UnwrittenChecker : public Listener {
 public:
  explicit UnwrittenChecker(Machine& machine) : machine_(machine) {}

  void on_allocation(Region& region) override;
  void on_block_start(Block& block) override;
  void on_access(const Access& access) override;
  void on_transfer(Task& task, const Transfer& transfer) override;

 private:
  void report(const Access& access, const Region& region, int lane);

  Machine& machine_;
  std::map<Site, bool> is_in_cccl_;
};

}  // namespace cudasim
