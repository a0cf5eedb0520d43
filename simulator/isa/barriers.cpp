// The barriers of a block, of a cluster and of a grid.
#include <algorithm>

#include "isa/decoder.h"

namespace cudasim {
namespace {

constexpr int most_warps = 32, barriers_per_block = 16;
using LanesByWarp = std::array<Lanes, most_warps>;

// ---- A block's 16 barriers, which count warps

struct BlockBarriers {
  struct Barrier {
    int warps_arrived = 0;
    bool is_in_use = false;
    unsigned voters = 0, votes = 0;
    LanesByWarp gathering{}, waiting{};  // a warp is counted when all its lanes have come
    View arriving;
  };
  struct Tally {
    unsigned voters, votes;
  };

  std::vector<Barrier> barriers;
  LanesByWarp released{};
  std::array<Tally, most_warps> tallies;
};

struct BarrierInstruction {
  enum Kind { sync, arrive, count, all, any };

  Kind kind;
  bool is_aligned;
  Register number, result{}, vote{};
  std::optional<Register> threads{};

  void operator()(Warp& warp, Lanes lanes) const {
    Block& block = warp.block;
    BlockBarriers& state = block.part<BlockBarriers>();
    const Lanes leaving = lanes & state.released[warp.index], staying = lanes & ~leaving;
    if (leaving) leave(warp, leaving, state);
    if (!staying) return;

    const int lane = first_lane(staying);
    const auto which = warp.get<unsigned>(number, lane) % barriers_per_block;
    if (which >= state.barriers.size()) state.barriers.resize(which + 1);
    BlockBarriers::Barrier& barrier = state.barriers[which];
    if (const Lanes coming = staying & ~barrier.waiting[warp.index]) come(warp, coming, barrier);
    if (Lanes& gathered = barrier.gathering[warp.index]; gathered && !(warp.live & ~gathered)) {
      gathered = 0;
      ++barrier.warps_arrived;
    }

    // Warps that have exited count as arrived, but only at a barrier for all of them.
    const int named = threads ? (warp.get<int>(*threads, lane) + warp_size - 1) / warp_size : 0;
    const int needed = !threads || named == int(block.warps.size()) ? block.live_warps : named;
    if (barrier.warps_arrived >= needed) {
      open(block, barrier, state);
    } else if (block.grid.is_stuck) {
      warp.fail(Fault::deadlock, lane,
                "waits at barrier " + std::to_string(which) + " for " +
                    std::to_string(needed * warp_size) + " threads, and only " +
                    std::to_string(barrier.warps_arrived * warp_size) +
                    " ever come. Check the count, and that the others are not waiting elsewhere.",
                cudaErrorLaunchTimeout);
    }
    if (kind != arrive) warp.wait(staying);
  }

  void come(Warp& warp, Lanes lanes, BlockBarriers::Barrier& barrier) const {
    if (!threads && is_aligned)
      warp.machine().tell(&Listener::on_barrier, warp, lanes,
                          !std::exchange(barrier.is_in_use, true));
    if (threads) {
      acquire(warp, lanes, Scope::system);
      barrier.arriving.join(history_of(warp, lanes));
    }
    if (kind >= count) barrier.votes += count_lanes(lanes & warp.lanes_with(vote));
    barrier.voters += count_lanes(lanes);
    barrier.gathering[warp.index] |= lanes;
    if (kind != arrive) barrier.waiting[warp.index] |= lanes;
    warp.block.note_progress();
  }

  void open(Block& block, BlockBarriers::Barrier& barrier, BlockBarriers& state) const {
    if (!threads) order_block(block);
    for (Warp& warp : block.warps) {
      const Lanes waiting = barrier.waiting[warp.index];
      if (!waiting) continue;
      if (threads) learn(warp, waiting, barrier.arriving);
      state.released[warp.index] |= waiting;
      state.tallies[warp.index] = {barrier.voters, barrier.votes};
    }
    barrier = {};
    block.note_progress();
  }

  void leave(Warp& warp, Lanes lanes, BlockBarriers& state) const {
    state.released[warp.index] &= ~lanes;
    warp.block.note_progress();
    if (kind < count) return;
    const auto [voters, votes] = state.tallies[warp.index];
    const unsigned answer = kind == count ? votes : kind == all ? votes == voters : votes > 0;
    warp.write<unsigned>(result, lanes, [=](int) { return answer; });
  }
};

Action decode_block_barrier(Decoder& decoder) {
  decoder.take("cta");
  const bool is_aligned = decoder.take("aligned") || decoder.name() == "bar";
  const bool reduces = decoder.take("red");
  const int kind = decoder.take_one_of({"sync", "arrive", "popc", "and", "or"});
  Decoder::require(kind >= 0 && reduces == (kind >= BarrierInstruction::count));
  BarrierInstruction instruction{BarrierInstruction::Kind(kind), is_aligned,
                                 decoder.source(reduces, types::b32)};
  if (reduces) {
    instruction.result = decoder.target(0, decoder.take_type());
    instruction.vote = decoder.source(decoder.operand_count() - 1, types::pred);
  }
  if (decoder.operand_count() == (reduces ? 4 : 2))
    instruction.threads = decoder.source(1 + reduces, types::b32);
  return action(instruction);
}

// ---- Barriers across blocks

template <class Owner>
struct WideBarrier {
  struct Attendance {
    Lanes arrived = 0, may_pass = 0;
  };

  View arriving, passed;

  void arrive(Warp& warp, Lanes lanes) {
    acquire(warp, lanes, Scope::system);
    arriving.join(history_of(warp, lanes));
    warp.part<Attendance>().arrived |= lanes;
    warp.block.note_progress();
  }

  // Returns the lanes that still have to wait.
  Lanes pass(Warp& warp, Lanes lanes, const std::vector<Cluster*>& clusters) {
    Attendance& own = warp.part<Attendance>();
    if (lanes & ~own.may_pass) open_if_complete(clusters);
    if (const Lanes leaving = lanes & own.may_pass) {
      learn(warp, leaving, passed);
      warp.block.note_progress();
      own.may_pass &= ~leaving;
      return lanes & ~leaving;
    }
    return lanes;
  }

  void open_if_complete(const std::vector<Cluster*>& clusters) {
    std::vector<Attendance*> all;
    // Warps run in order, so the last is the likeliest to be missing.
    for (auto cluster = clusters.rbegin(); cluster != clusters.rend(); ++cluster) {
      for (auto block = (*cluster)->blocks.rbegin(); block != (*cluster)->blocks.rend(); ++block) {
        for (auto warp = block->warps.rbegin(); warp != block->warps.rend(); ++warp) {
          all.push_back(&warp->template part<Attendance>());
          if (warp->live & ~all.back()->arrived) return;
        }
      }
    }
    if (all.empty()) return;
    for (Attendance* attendance : all) attendance->may_pass = std::exchange(attendance->arrived, 0);
    passed = std::exchange(arriving, {});
    clusters.front()->grid.round.flag_changed = true;
  }
};

Action decode_cluster_barrier(Decoder& decoder) {
  decoder.require_architecture(90);
  decoder.take("aligned");
  decoder.take_one_of({"release", "relaxed", "acquire"});
  if (decoder.take("arrive")) {
    return action([](Warp& warp, Lanes lanes) {
      warp.block.cluster.part<WideBarrier<Cluster>>().arrive(warp, lanes);
    });
  }
  Decoder::require(decoder.take("wait"));
  return action([](Warp& warp, Lanes lanes) {
    Cluster& cluster = warp.block.cluster;
    const Lanes waiting = cluster.part<WideBarrier<Cluster>>().pass(warp, lanes, {&cluster});
    if (waiting && cluster.grid.is_stuck) {
      warp.fail(
          Fault::deadlock, first_lane(waiting),
          "waits here for its whole cluster, but some threads never arrive. Every thread of every "
          "block must reach each cluster sync.",
          cudaErrorLaunchTimeout);
    }
    warp.wait(waiting);
  });
}

void sync_grid(Warp& warp, Lanes lanes) {
  Grid& grid = warp.block.grid;
  if (!grid.launch.is_cooperative) {
    warp.fail(
        Fault::deadlock, first_lane(lanes),
        "waits for the whole grid, but an ordinary launch does not promise to run all blocks at "
        "once. Launch the kernel with cudaLaunchCooperativeKernel.",
        cudaErrorLaunchFailure);
  }
  auto& barrier = grid.part<WideBarrier<Grid>>();
  const auto& own = warp.part<WideBarrier<Grid>::Attendance>();
  if (const Lanes coming = lanes & ~(own.arrived | own.may_pass)) barrier.arrive(warp, coming);

  std::vector<Cluster*> clusters;
  for (const auto& cluster : grid.resident) {
    if (cluster->blocks.front().live_warps > 0) clusters.push_back(cluster.get());
  }
  if (clusters.size() < grid.cluster_count) clusters.clear();
  const Lanes waiting = barrier.pass(warp, lanes, clusters);
  if (waiting && grid.is_stuck) {
    warp.fail(
        Fault::deadlock, first_lane(waiting),
        std::string("waits here for the whole grid, but ") +
            (clusters.empty() ? "another block has exited" : "other threads wait elsewhere") +
            ". Every thread must reach each grid sync: do not return before it, and move it out of "
            "any branch or loop that differs between blocks.",
        cudaErrorLaunchTimeout);
  }
  warp.wait(waiting);
}

}  // namespace

Action decode_barrier(Decoder& decoder) {
  if (decoder.name() != "bar" && decoder.name() != "barrier") return nullptr;
  return decoder.take("cluster") ? decode_cluster_barrier(decoder) : decode_block_barrier(decoder);
}

Action serve_grid_barrier(std::string_view name, const Call& call) {
  if (name == "__cudasim_grid_sync")
    return action([](Warp& warp, Lanes lanes) { sync_grid(warp, lanes); });
  if (name != "__cudasim_is_cooperative") return nullptr;
  return action([result = call.result](Warp& warp, Lanes lanes) {
    warp.write<int>(result, lanes, [&](int) { return warp.block.grid.launch.is_cooperative; });
  });
}

}  // namespace cudasim
