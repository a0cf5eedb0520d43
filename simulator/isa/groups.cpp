#include "isa/groups.h"

#include "machine/grid.h"

namespace cudasim {

void CommitGroups::commit(Warp& warp, Lanes lanes) {
  const Time now = tick(warp);
  for (const int lane : each(lanes)) {
    if (committed_[lane] == commit_times_.size()) commit_times_.emplace_back();
    commit_times_[committed_[lane]++][lane] = now;
  }
}

void CommitGroups::wait(Warp& warp, Lanes lanes, std::size_t pending,
                        std::initializer_list<Agent> done) const {
  const auto covered = [&](int lane) {
    return committed_[lane] > pending ? commit_times_[committed_[lane] - pending - 1][lane] : 0;
  };
  const auto learn_of = [&](Lanes learners, auto actor_for) {
    View view;
    for (const Agent agent : done)
      view.seen.advance(actor_for(agent), covered(first_lane(learners)));
    learn(warp, learners, view);
  };
  const std::uint32_t block = warp.block.serial;
  const Time first = covered(first_lane(lanes));
  if (lanes == warp.live &&
      !(lanes & lanes_where([&](int lane) { return covered(lane) != first; }))) {
    return learn_of(lanes, [&](Agent agent) { return warp_actor(block, warp.index, agent); });
  }
  for (const int lane : each(lanes)) {
    learn_of(only_lane(lane),
             [&](Agent agent) { return thread_actor(block, warp.thread_number(lane), agent); });
  }
}

}  // namespace cudasim
