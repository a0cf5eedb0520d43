#include "checkers/races/quiet_reads.h"

namespace cudasim {

bool QuietReads::take(const Access& access, const Event& event, Region& region, Lanes lanes,
                      EventLog& log) {
  constexpr std::size_t most_listed = 4096;
  const Block& block = access.warp.block;
  if (block.cluster.blocks.size() > 1) return false;
  if (block.serial != block_ || block.order.barrier_time != barrier_time_) {
    has_agents_ &= block.serial == block_;
    block_ = block.serial;
    barrier_time_ = block.order.barrier_time;
    is_quiet_ = !has_agents_;
    reads_.clear();
  }
  has_agents_ |= event.agent != agents::thread;
  is_quiet_ &= !has_agents_ && is_read(event.kind());
  if (!is_quiet_ || reads_.size() == most_listed) enter_all(region, log);
  if (!is_quiet_) return false;

  Row offsets;
  for (int lane = 0; lane < warp_size; ++lane) offsets[lane] = std::uint32_t(access.offsets[lane]);
  reads_.push_back({event, access.warp.order.sync_time, lanes, access.request.size, offsets});
  return true;
}

void QuietReads::enter_all(Region& region, EventLog& log) {
  History& history = region.part<History>(log, region.size);
  for (const Read& read : reads_) {
    const std::uint32_t number = log.add(read.event);
    for (const int lane : each(read.lanes)) {
      history.for_each_cell(read.offsets[lane], read.size, [&](Page& page, std::size_t cell) {
        Mark& oldest = page.recording(Page::first_read)[cell];
        const Event& earlier = log[event_in(oldest)];
        const bool is_over = earlier.block != block_ || earlier.time < barrier_time_ ||
                             (earlier.warp == read.event.warp &&
                              (lane_in(oldest) == lane || earlier.time < read.sync_time));
        (is_over ? oldest : page.recording(Page::other_read)[cell]) = mark_of(number, lane);
      });
    }
  }
  reads_.clear();
}

}  // namespace cudasim
