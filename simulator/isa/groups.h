// The groups into which a thread commits its asynchronous operations of one kind.
#pragma once

#include "machine/warp.h"

namespace cudasim {

class CommitGroups {
 public:
  void commit(Warp& warp, Lanes lanes);

  // These lanes learn that the agents are done with all but their newest `pending` groups.
  void wait(Warp& warp, Lanes lanes, std::size_t pending, std::initializer_list<Agent> done) const;

 private:
  std::vector<PerLane<Time>> commit_times_;
  PerLane<std::uint32_t> committed_{};
};

}  // namespace cudasim
