// Whether an earlier access happens before the one that a warp is making.
#pragma once

#include "checkers/races/race_checker.h"

namespace cudasim {

// Whether the clock has seen that lane of the event.
bool covers(const Clock& clock, const Event& event, int lane);

class Precedence {
 public:
  Precedence(const RaceChecker& checker, const Warp& warp, const Event& later);

  // Then only barriers and warp primitives order the block's own accesses.
  bool knows_only_barriers() const { return knows_only_barriers_; }

  bool is_ordered(Mark earlier, int lane) {
    return is_seen(earlier, lane) && !(later_.uses_async_proxy && lacks_proxy_fence(earlier, lane));
  }

  // The same but for proxy fences.
  bool is_seen(Mark mark, int lane) {
    if (!mark) return true;
    const Event& earlier = checker_.events[event_in(mark)];
    if (earlier.block == block_.serial && earlier.agent == agents::thread) {
      if (have_met(earlier, lane_in(mark), lane)) return true;
      if (knows_only_barriers_) return false;
    }
    if (judged_ != event_in(mark)) {
      judged_ = event_in(mark);
      is_seen_by_all_ = is_seen_by_all(earlier);
    }
    return is_seen_by_all_ || is_seen_by_lane(earlier, lane_in(mark), lane);
  }

  bool is_seen(const Task& earlier, int lane) const;

  bool is_of_this_launch(const Event& event) const {
    return event.block - block_.grid.record->first_serial <
           block_.grid.admitted * block_.cluster.blocks.size();
  }

  // Shared memory is passed on to later blocks, with the history of the earlier ones.
  void look_at(const Region& region) {
    first_block_ = region.owner ? block_.cluster.blocks.front().serial : 0;
    judged_ = 0;
  }

 private:
  bool have_met(const Event& earlier, int earlier_lane, int lane) const {
    const WarpOrder& order = warp_.order;
    if (earlier.time < block_.order.barrier_time) return true;
    return earlier.warp == warp_.index &&
           (earlier_lane == lane || earlier.time < order.sync_time ||
            (!order.pair_sync_time.empty() &&
             earlier.time < order.pair_sync_time[lane][earlier_lane]));
  }

  bool is_seen_by_all(const Event& earlier) const;
  bool is_seen_by_lane(const Event& earlier, int earlier_lane, int lane) const;
  bool lacks_proxy_fence(Mark mark, int lane) const;

  const RaceChecker& checker_;
  const Warp& warp_;
  const Block& block_;
  const Event& later_;
  const bool knows_only_barriers_;

  std::uint32_t first_block_ = 0;
  std::uint32_t judged_ = 0;  // neighbouring cells mostly name the same event
  bool is_seen_by_all_ = false;
};

}  // namespace cudasim
