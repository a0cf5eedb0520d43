// Chooses the blocks to keep: those of findings, and a few of a few launches. The latest others
// stay for a while too, since a race is found only when its second side comes.
#pragma once

#include <set>

#include "checkers/trace/steps.h"

namespace cudasim::trace {

using BlockHandle = std::shared_ptr<BlockTrace>;

// A thread's part in a finding.
struct Witness {
  BlockHandle block;
  std::uint32_t step;
  int lane;
};

class Keeper {
 public:
  // Lower is worth more.
  enum Rank { first_of_kernel, first_of_call, last_block, second_block };
  struct Sample {
    Rank rank;
    BlockHandle block;
  };

  // Returns whether any of its blocks will be kept, even with no finding.
  bool begin_launch(const Grid& grid);
  BlockHandle begin_block(const Block& block);
  void end_block(std::uint32_t serial);
  void end_launch(const Grid& grid) { running_launches_.erase(grid.record->first_serial); }

  // Finds the thread's step, and makes sure that it stays.
  Witness pin(const Party& party);

  const std::vector<Sample>& samples() const { return samples_; }
  std::uint64_t launch_count() const { return launch_count_; }

 private:
  struct Running {
    std::shared_ptr<LaunchTrace> launch;
    std::optional<Rank> rank;
  };

  BlockHandle find_block(const Party& party) const;

  std::uint64_t launch_count_ = 0;
  std::map<const Function*, std::set<std::vector<Address>>> calls_by_kernel_;
  std::size_t later_calls_ = 0;
  std::map<std::uint32_t, Running> running_launches_;  // by first serial
  std::unordered_map<std::uint32_t, BlockHandle> running_;
  std::deque<std::pair<BlockHandle, std::size_t>> latest_;  // with the memory that each takes
  std::size_t latest_bytes_ = 0;
  std::vector<Sample> samples_;
  std::vector<std::weak_ptr<BlockTrace>> pinned_;  // which their findings own
};

}  // namespace cudasim::trace
