#include "checkers/races/precedence.h"

#include <algorithm>

namespace cudasim {
namespace {

// The flag's own write comes after the fence, yet whoever has seen the flag has seen that write.
Time time_to_cover(const Event& event) {
  return event.is_after_fence && !is_plain(event.kind()) ? 0 : event.time;
}

bool covers_warp(const Clock& clock, const Event& event) {
  return clock.time_of(warp_actor(event.block, event.warp, event.agent)) > time_to_cover(event) ||
         clock.time_of(block_actor(event.block, event.agent)) > time_to_cover(event);
}

bool covers_lane(const Clock& clock, const Event& event, int lane) {
  return clock.time_of(thread_actor(event.block, event.warp * warp_size + lane, event.agent)) >
         time_to_cover(event);
}

}  // namespace

bool covers(const Clock& clock, const Event& event, int lane) {
  return covers_warp(clock, event) || covers_lane(clock, event, lane);
}

Precedence::Precedence(const RaceChecker& checker, const Warp& warp, const Event& later)
    : checker_(checker),
      warp_(warp),
      block_(warp.block),
      later_(later),
      knows_only_barriers_(warp.order.threads.empty() && warp.order.acquired.empty() &&
                           block_.order.acquired.empty()) {}

bool Precedence::is_seen(const Task& earlier, int lane) const {
  return earlier.is_before(block_.grid.task.before) ||
         earlier.is_before(block_.order.acquired.seen) ||
         earlier.is_before(warp_.order.acquired.seen) ||
         (lane >= 0 && !warp_.order.threads.empty() &&
          earlier.is_before(warp_.order.threads[lane].acquired.seen));
}

bool Precedence::is_seen_by_all(const Event& earlier) const {
  if (earlier.block < first_block_) return true;
  if (!is_of_this_launch(earlier)) {
    const LaunchRecord* launch = checker_.launch_of(earlier.block);
    if (!launch || is_seen(*launch->task, /*lane=*/-1) ||
        covers_warp(block_.grid.task.before, earlier))
      return true;
  }
  return covers_warp(warp_.order.acquired.seen, earlier) ||
         covers_warp(block_.order.acquired.seen, earlier);
}

bool Precedence::is_seen_by_lane(const Event& earlier, int earlier_lane, int lane) const {
  if (!is_of_this_launch(earlier) && (covers_lane(block_.grid.task.before, earlier, earlier_lane) ||
                                      is_seen(*checker_.launch_of(earlier.block)->task, lane))) {
    return true;
  }
  if (covers_lane(warp_.order.acquired.seen, earlier, earlier_lane) ||
      covers_lane(block_.order.acquired.seen, earlier, earlier_lane)) {
    return true;
  }
  if (warp_.order.threads.empty()) return false;

  const ThreadOrder& thread = warp_.order.threads[lane];
  const auto has_it = [&](const View& view) { return covers(view.seen, earlier, earlier_lane); };
  // Volatile and atomic accesses bypass the cache that the reader's fence is there to refresh.
  const bool needs_fence = is_plain(later_.kind()) && is_plain(earlier.kind());
  return has_it(thread.acquired) ||
         (!needs_fence && std::any_of(thread.observed.begin(), thread.observed.end(), has_it));
}

// The async proxy does not see an ordinary write until a proxy fence has followed that.
bool Precedence::lacks_proxy_fence(Mark mark, int lane) const {
  const Event& earlier = checker_.events[event_in(mark)];
  if (is_read(earlier.kind()) || earlier.uses_async_proxy || earlier.block < first_block_ ||
      !is_of_this_launch(earlier))
    return false;
  const auto has_it = [&](const View& view) {
    return covers(view.proxy_fenced, earlier, lane_in(mark));
  };
  return !has_it(block_.order.acquired) && !has_it(warp_.order.acquired) &&
         (warp_.order.threads.empty() || !has_it(warp_.order.threads[lane].acquired));
}

}  // namespace cudasim
