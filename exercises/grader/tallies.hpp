// Counts over the instructions that an answer executes, for Trial::limit.
#pragma once

#include <functional>
#include <string>

#include "../../simulator/include/cudasim/activity.h"

namespace grader {

// With no whole, `what` is a noun: "barriers". With one, the tally is a percentage, and `what` goes
// on from it: "of the multiply-adds are not done by mma".
struct Tally {
  using Count = std::function<std::uint64_t(const cudasim::Activity::Instruction&)>;

  std::string what;
  Count part, whole = nullptr;
  size_t percent_of_nothing = 100;
};

namespace tally {

// A block's, once for each warp that passes.
Tally barriers();
// The percentage that a warp reaches with no multiply-add since its last. Two for each slice make
// 50, whatever the tile.
Tally idle_barriers();

// The percentage of those read from global memory that no arithmetic hid.
Tally bytes_waited_for();

Tally multiply_adds();

// Percentages of the work that other instructions did. A pattern is as for Activity::executed.
Tally multiply_adds_not_by(const std::string& pattern);
Tally shared_reads_not_by(const std::string& pattern);
Tally global_reads_not_by(const std::string& pattern);

}  // namespace tally
}  // namespace grader
