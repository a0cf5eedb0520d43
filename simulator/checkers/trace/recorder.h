// Turns what the warps of one running block do into steps.
#pragma once

#include "checkers/trace/steps.h"
#include "machine/listener.h"

namespace cudasim::trace {

class Recorder {
 public:
  Recorder(const Block& block, std::shared_ptr<BlockTrace> trace);

  LaunchTrace& launch() { return *trace_->launch; }

  // The access may be by another block of the cluster.
  void access(const Access& access, const Access::Piece& piece);
  void stray(const StrayAccess& access);
  void control(const Control& control);
  void end_phase(std::uint32_t mbarrier, Time phase);

  // A warp of another block of the cluster has finished an instruction.
  void end_visit();

  // Also for a block whose launch has failed.
  void finish();

 private:
  // An access that lasts until a clock has seen either actor pass the time.
  struct Flight {
    std::uint32_t step;
    Actor group, thread;
    Time time;
  };
  // A step of the latest instruction. Its bytes have yet to move, and it may grow.
  struct Open {
    std::uint32_t step;
    const Region* region;
  };

  Step& add(Step step);
  Step& open(Step step, const Region& region);
  Step* still_open(const Step& like);
  void settle();
  void take_off(const Step& step, const Access& access);
  void land_flights(const Warp& warp, std::uint32_t step);

  const Block& block_;
  const std::shared_ptr<BlockTrace> trace_;
  std::vector<Open> open_;
  std::vector<Flight> flights_;
  std::unordered_map<std::uint64_t, std::uint32_t> passes_;  // by warp and site
  std::map<int, Step> held_;                                 // by warp
  std::map<std::uint32_t, Time> ended_phases_;
  std::optional<std::uint32_t> mbarrier_;                     // that the present instruction names
  std::optional<std::pair<std::uint32_t, Time>> just_ended_;  // an mbarrier and its phase
};

}  // namespace cudasim::trace
