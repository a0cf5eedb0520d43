// The limits that several rungs of the Tensor Core and Hopper ladders share. Each is a function, so
// that a rung can name its own first: the first that is broken is the one explained.
#pragma once

#include "grader.hpp"

namespace grader {

inline void demand_mma(Trial& trial) {
  trial.limit(tally::multiply_adds_not_by("mma"), 10,
              "Make the products with mma.sync, in inline PTX.");
}

inline void demand_large_tiles(Trial& trial) {
  trial.limit(Cost::global_sectors, 100'000,
              "Let a block fetch each slice once, in whole chunks, for at least 64 x 64 of c.");
}

inline void demand_ldmatrix(Trial& trial) {
  trial.limit(tally::shared_reads_not_by("ldmatrix"), 20,
              "Load the fragments of both a and b from shared memory with ldmatrix.");
  demand_mma(trial);
  demand_large_tiles(trial);
}

inline void demand_no_conflicts(Trial& trial) {
  trial.limit(Cost::bank_conflicts, 2000,
              "A square's eight rows must lie in different banks. Swizzle both tiles: keep each "
              "chunk at chunk ^ (row & 7).");
}

inline void demand_overlap(Trial& trial) {
  trial.limit(tally::bytes_waited_for(), 70,
              "Use a ring of stages: start a later slice's copies before this slice's products, "
              "and wait only for the slice that is needed next.");
}

inline void demand_tma_ring(Trial& trial) {
  trial.limit(tally::global_reads_not_by("cp.async.bulk.tensor"), 10,
              "Let one thread ask the TMA for each tile of a and of b, with a tensor map.");
  demand_overlap(trial);
}

inline void demand_wgmma(Trial& trial) {
  trial.limit(tally::multiply_adds_not_by("wgmma"), 10,
              "Make the products with wgmma, and give it a descriptor of each tile.");
  demand_tma_ring(trial);
}

inline void demand_roles(Trial& trial) {
  const auto by_multipliers = [](const Activity::Instruction& instruction) {
    return instruction.executed.multipliers_bytes;
  };
  trial.limit(Tally{"bytes of copies by warps that also multiply", by_multipliers}, 0,
              "Add a warp that only copies, and let the others only multiply.");
  // One before the loop is free, and the limit leaves room for one in the epilogue.
  const auto after_products = [](const Activity::Instruction& instruction) {
    return instruction.executed.barriers - instruction.executed.idle_barriers;
  };
  trial.limit(Tally{"block barriers that a warp comes to from its products", after_products}, 100,
              "Take __syncthreads() out of the loop. Give each stage a second mbarrier, at which "
              "the consumers say that it is empty.");
  demand_wgmma(trial);
}

}  // namespace grader
