#include "isa/bulk_groups.h"

#include "machine/machine.h"

namespace cudasim {

void BulkGroups::commit(Warp& warp, Lanes lanes) {
  groups_.commit(warp, lanes);
  for (const int lane : each(lanes)) {
    if (unfinished_[lane]) ++unfinished_[lane]->commits_since;
  }
}

void BulkGroups::wait(Warp& warp, Lanes lanes, std::size_t pending, bool only_for_reads) {
  if (only_for_reads) {
    groups_.wait(warp, lanes, pending, {agents::bulk_store_read});
  } else {
    groups_.wait(warp, lanes, pending, {agents::bulk_store_read, agents::bulk_store_write});
  }
  for (const int lane : each(lanes)) {
    if (unfinished_[lane] && unfinished_[lane]->commits_since > pending) unfinished_[lane].reset();
  }
}

void BulkGroups::report_unfinished(const Warp& warp) const {
  Findings& findings = warp.machine().findings;
  for (int lane = 0; lane < warp_size; ++lane) {
    const std::optional<Store>& store = unfinished_[lane];
    if (!store || findings.count_repeat({Fault::race, store->site})) continue;
    findings.note({{Fault::race, store->site},
                   warp.block.grid.record->location_of(store->site),
                   warp.describe(lane) +
                       " starts a bulk copy that may still be reading shared memory when its block "
                       "exits, and "
                       "another block gets that memory. End the thread with " +
                       (store->commits_since == 0 ? "cp.async.bulk.commit_group and " : "") +
                       "cp.async.bulk.wait_group.read 0.",
                   {warp.party(lane, store->site)}});
  }
}

void UnfinishedStores::on_block_exit(Block& block) {
  for (const Warp& warp : block.warps) {
    if (const auto* groups = warp.part_if_made<BulkGroups>()) groups->report_unfinished(warp);
  }
}

}  // namespace cudasim
