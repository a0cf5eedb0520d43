#include "scan_cases.hpp"

namespace grader {
namespace {

// Atomic, volatile or ordered writes to global memory, of up to 8 bytes each.
size_t flag_writes(const Activity& did) {
  size_t writes = 0;
  for (const Activity::Instruction& one : did.instructions) {
    const bool is_flag = one.is("atom") || one.is("red") || one.is("st.volatile") ||
                         one.is("st.relaxed") || one.is("st.release");
    if (is_flag && one.executed.global.written > 0) writes += one.executed.threads;
  }
  return writes;
}

void demand_look_back(Trial& trial, size_t n) {
  demand_whole_blocks(trial, n);
  trial.rule(
      "fewer than four blocks share the scan. Give each tile a block of its own, which looks back "
      "for the sum of the tiles before it.",
      [](const Activity& did) { return scanning_launch(did).busy_blocks >= 4; });
  trial.rule(
      "the blocks take no tickets. Blocks may start in any order, and one that waits for a block "
      "which has not started can deadlock. Take the tile's number from a counter, with fetch_add.",
      [](const Activity& did) {
        const size_t tickets = did.executed("atom.add").threads + did.executed("atom.inc").threads;
        return tickets >= scanning_launch(did).busy_blocks;
      });
  // A ticket and two offers for each tile. The first needs only one offer, and the last none.
  trial.rule(
      "the tiles form a chain: each waits for the running total of the one before, so they finish "
      "one at a time. Let each offer its own total before it looks back.",
      [](const Activity& did) {
        return flag_writes(did) + 3 >= 3 * scanning_launch(did).busy_blocks;
      });
}

}  // namespace

void set_exam(Exam& exam) { add_scans(exam, 132'001, 1 << 26, demand_look_back); }

}  // namespace grader
