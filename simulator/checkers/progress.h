// Tells of kernels that cannot end, that may never end, and that are just slow.
#pragma once

#include <chrono>

#include "machine/machine.h"

namespace cudasim {

class ProgressChecker : public Listener {
 public:
  explicit ProgressChecker(Machine& machine);

  void on_launch(Grid& grid) override;
  void on_round(Grid& grid) override;
  void on_deadlock(Grid& grid) override;
  void on_grid_end(Grid& grid) override;

 private:
  using Stopwatch = std::chrono::steady_clock;

  void show_on_terminal(const Grid& grid);
  void clear_terminal();

  Machine& machine_;
  std::uint64_t long_turns_ = 0;  // since a thread last exited
  const bool is_on_terminal_;
  bool is_shown_ = false;
  Stopwatch::time_point next_showing_;
};

}  // namespace cudasim
