// The bulk copies into global memory that a warp's threads have started.
#pragma once

#include "isa/groups.h"
#include "machine/listener.h"

namespace cudasim {

class BulkGroups {
 public:
  void note_store(const Warp& warp, int lane) { unfinished_[lane] = {warp.site(), 0}; }
  void commit(Warp& warp, Lanes lanes);
  void wait(Warp& warp, Lanes lanes, std::size_t pending, bool only_for_reads);

  void report_unfinished(const Warp& warp) const;

 private:
  struct Store {
    Site site;
    std::size_t commits_since;
  };

  CommitGroups groups_;
  std::array<std::optional<Store>, warp_size> unfinished_;  // the newest, while it may be reading
};

// Nothing promises that shared memory outlives its block for the sake of a copy.
struct UnfinishedStores final : Listener {
  explicit UnfinishedStores(Machine&) {}
  void on_block_exit(Block& block) override;
};

}  // namespace cudasim
