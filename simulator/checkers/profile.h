// Counts the memory traffic of a piece of work, or of the whole program for --profile.
#pragma once

#include "checkers/traffic.h"
#include "machine/machine.h"

namespace cudasim {

class Profiler : public Listener {
 public:
  // Counts while it lives.
  class Recording {
   public:
    explicit Recording(Profiler& profiler);
    ~Recording();
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    Counts total() const { return traffic_.total(); }
    std::vector<LineCounts> by_line() const;

   private:
    friend Profiler;
    Profiler& profiler_;
    RequestSum traffic_;
  };

  explicit Profiler(Machine& machine);

  void on_launch(Grid& grid) override;
  void on_access(const Access& access) override;
  void on_program_end() override;

  Launched launched;

 private:
  std::vector<Recording*> recordings_;
  std::optional<Recording> whole_program_;  // with CUDASIM_PROFILE
};

}  // namespace cudasim
