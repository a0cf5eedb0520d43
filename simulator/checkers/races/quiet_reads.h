// Most reads of shared memory come between two barriers with no write to the same variable, and so
// cannot race. They are only listed, and are entered in the history if a write does come.
#pragma once

#include "checkers/races/history.h"

namespace cudasim {

// A part of each shared region.
class QuietReads {
 public:
  // Returns true if it has taken the access. Otherwise the history is now up to date.
  bool take(const Access& access, const Event& event, Region& region, Lanes lanes, EventLog& log);

 private:
  struct Read {
    Event event;
    Time sync_time;  // of its warp
    Lanes lanes;
    std::uint32_t size;
    Row offsets;
  };

  void enter_all(Region& region, EventLog& log);

  std::uint32_t block_ = 0;
  Time barrier_time_ = 0;
  bool is_quiet_ = true;
  bool has_agents_ = false;  // whose accesses outlast a barrier
  std::vector<Read> reads_;
};

}  // namespace cudasim
