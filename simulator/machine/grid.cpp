#include "machine/grid.h"

#include <algorithm>

#include "machine/machine.h"

namespace cudasim {
namespace {

// Further blocks are admitted only when those that are resident wait, and only up to this size.
constexpr std::uint64_t most_resident_threads = 8192;

// Threads that get on but never finish may be waiting in a way that is not recognised.
constexpr std::uint64_t rounds_before_help = 64;

// A waiting loop that also counts never repeats its state exactly. It gets this many turns.
constexpr std::uint64_t most_fruitless_turns = 4'000'000;

// Nothing outside a cluster can end a wait for an mbarrier, so even a bounded one is soon hopeless.
constexpr std::uint64_t most_rounds_at_mbarriers = 50;

std::string in_brackets(uint3 position) {
  return "(" + std::to_string(position.x) + "," + std::to_string(position.y) + "," +
         std::to_string(position.z) + ")";
}

}  // namespace

uint3 LaunchRecord::block_index(std::uint32_t serial) const {
  const std::uint32_t number = serial - first_serial;
  const dim3 clusters(grid.x / cluster.x, grid.y / cluster.y, grid.z / cluster.z);
  const uint3 outer = position_in(clusters, number / volume_of(cluster));
  const uint3 inner = position_in(cluster, number % volume_of(cluster));
  return {outer.x * cluster.x + inner.x, outer.y * cluster.y + inner.y,
          outer.z * cluster.z + inner.z};
}

std::string LaunchRecord::describe_thread(std::uint32_t serial, int thread) const {
  return "thread " + in_brackets(position_in(block, thread)) + " of block " +
         in_brackets(block_index(serial));
}

// ---- Blocks

Block::Block(Cluster& owner, int rank_in_cluster)
    : grid(owner.grid), cluster(owner), rank(rank_in_cluster) {
  for (int warp = 0; warp * warp_size < grid.threads_per_block; ++warp)
    warps.emplace_back(*this, warp);

  const Launch& launch = grid.launch;
  std::vector<Kernel::SharedVariable> variables = launch.kernel.shared_variables;
  variables.push_back(
      {"", launch.kernel.dynamic_shared_address, std::uint32_t(launch.dynamic_shared)});
  shared_bytes.resize(launch.kernel.static_shared + launch.dynamic_shared);
  char* next = shared_bytes.data();
  for (const Kernel::SharedVariable& variable : variables) {
    Region& region = shared.emplace_back();
    region.begin = variable.address;
    region.size = variable.size;
    region.data = std::exchange(next, next + variable.size);
    region.space = MemorySpace::shared;
    region.name = variable.name;
    region.owner = this;
  }
}

void Block::start(std::uint32_t new_serial) {
  serial = new_serial;
  index = grid.record->block_index(serial);
  live_warps = int(warps.size());
  has_ticket_ = false;
  order = {};
  forget_parts();
  for (Region& region : shared) region.freed = false;
  Frame& entry = grid.machine.program.entry_of(grid.launch.kernel);
  for (Warp& warp : warps) warp.start(entry);
  grid.machine.tell(&Listener::on_block_start, *this);
}

bool Block::run_warps() {
  has_progressed_ = false;
  for (Warp& warp : warps) {
    if (warp.live) warp.run();
    is_stuck &= !has_progressed_;
  }
  grid.round.barrier_moved |= has_progressed_;
  return has_progressed_ && live_warps > 0;
}

void Block::take_turn() {
  for (Warp& warp : warps) warp.begin_turn();
  do {
    while (run_warps()) continue;
    is_stuck = live_warps > 0 && std::none_of(warps.begin(), warps.end(),
                                              [](const Warp& warp) { return warp.turn.yielded; });
  } while (is_stuck && run_warps());
  is_stuck = false;
}

void Block::note_exit(const Warp& warp) {
  note_progress();
  grid.round.thread_exited = true;
  if (warp.live || --live_warps > 0) return;
  grid.machine.tell(&Listener::on_block_exit, *this);
  for (Region& region : shared) region.freed = true;
}

// Tickets would undo the reverse order, since whichever block runs first gets the first. So all the
// resident blocks draw theirs, and then those with the latest go first.
void Block::note_ticket(Warp& warp) {
  if (!grid.machine.reverses_blocks || std::exchange(has_ticket_, true)) return;
  grid.has_tickets = true;
  warp.give_way();
}

Cluster::Cluster(Grid& owner) : grid(owner) {
  for (int rank = 0; rank < int(volume_of(grid.launch.cluster)); ++rank)
    blocks.emplace_back(*this, rank);
}

// ---- The grid

Grid::Grid(Machine& owner, Task& its_task, Launch its_launch)
    : machine(owner),
      task(its_task),
      launch(std::move(its_launch)),
      threads_per_block(int(volume_of(launch.block))),
      cluster_count(volume_of(launch.grid) / volume_of(launch.cluster)) {
  constexpr std::uint64_t more_than_ever_run = 1 << 28;
  record = std::make_shared<LaunchRecord>(LaunchRecord{machine.program, task.shared_from_this(),
                                                       launch.grid, launch.block, launch.cluster,
                                                       machine.next_serial});
  machine.next_serial += std::uint32_t(std::min(volume_of(launch.grid), more_than_ever_run));
  task.when_triggered = task.before;
  machine.tell(&Listener::on_launch, *this);
}

bool Grid::admit() {
  const std::uint64_t blocks = volume_of(launch.cluster);
  const bool is_full = (resident.size() + 1) * blocks * threads_per_block > most_resident_threads;
  if (admitted == cluster_count || (is_full && !resident.empty() && !launch.is_cooperative))
    return false;

  if (spare_.empty()) spare_.push_back(std::make_unique<Cluster>(*this));
  Cluster& cluster = *resident.emplace_back(std::move(spare_.back()));
  spare_.pop_back();
  cluster.forget_parts();
  if (!cluster.flags.empty()) cluster.flags.clear();
  for (Block& block : cluster.blocks) {
    block.start(std::uint32_t(record->first_serial + admitted * blocks + block.rank));
  }
  ++admitted;
  return true;
}

void Grid::run_round() {
  round = {};
  const bool reversed = machine.reverses_blocks && !has_tickets;
  for (std::size_t i = 0; i < resident.size(); ++i) {
    std::deque<Block>& blocks = resident[reversed ? resident.size() - 1 - i : i]->blocks;
    for (std::size_t j = 0; j < blocks.size(); ++j) {
      Block& block = blocks[reversed ? blocks.size() - 1 - j : j];
      if (block.live_warps > 0) block.take_turn();
    }
  }
  if (round.thread_exited) {
    for (std::unique_ptr<Cluster>& cluster : resident) {
      const auto is_live = [](const Block& block) { return block.live_warps > 0; };
      if (std::none_of(cluster->blocks.begin(), cluster->blocks.end(), is_live)) {
        spare_.push_back(std::move(cluster));
      }
    }
    resident.erase(std::remove(resident.begin(), resident.end(), nullptr), resident.end());
  }
  machine.tell(&Listener::on_round, *this);
}

std::vector<const Warp*> Grid::looping_warps() const {
  std::vector<const Warp*> looping;
  for (const auto& cluster : resident) {
    for (const Block& block : cluster->blocks) {
      for (const Warp& warp : block.warps) {
        if (warp.live && warp.turn.yielded) looping.push_back(&warp);
      }
    }
  }
  return looping;
}

Progress Grid::run_rounds() {
  for (Progress progress = Progress::stalled;;) {
    if (resident.empty()) {
      has_tickets = false;
      if (!admit()) return Progress::finished;
      while (machine.reverses_blocks && admit()) continue;
    }
    run_round();
    rounds_without_exit_ = round.thread_exited ? 0 : rounds_without_exit_ + 1;

    bool is_stalled = !round.thread_exited && !round.flag_changed, may_wait_for_others = false;
    if (!round.thread_exited) {
      const std::vector<const Warp*> looping = looping_warps();
      is_stalled &= !looping.empty() || !round.barrier_moved;
      for (const Warp* warp : looping) {
        is_stalled &= warp->turn.is_waiting;
        fruitless_turns_ += warp->turn.is_repeat;
        may_wait_for_others |= warp->turn.polled_global;
      }
    }
    if (is_stalled && !admit()) {
      // In the first such round, a warp may still have done something that another has yet to see.
      if (++stalled_rounds_ > 2) return progress;
      continue;
    }
    progress = Progress::advanced;
    stalled_rounds_ = fruitless_turns_ = patience_spent_ = 0;
    is_frozen_ = false;
    const bool needs_help = may_wait_for_others && rounds_without_exit_ % rounds_before_help == 0;
    if (needs_help && !admit()) return progress;
  }
}

Progress Grid::advance() {
  Progress progress = Progress::finished;
  try {
    if (!has_failed_ && machine.device(device()).kernel_error == cudaSuccess)
      progress = run_rounds();
  } catch (const LaunchFailure& failure) {
    machine.device(device()).kernel_error = failure.error;
  } catch (...) {
    machine.findings.report();
    throw;
  }
  if (progress == Progress::finished) {
    machine.tell(&Listener::on_grid_end, *this);
    machine.findings.report();
  }
  return progress;
}

std::uint64_t Grid::fingerprint() const {
  std::uint64_t hash = 0;
  for (const Warp* warp : looping_warps()) hash = hash * 31 + warp->fingerprint();
  return hash;
}

bool Grid::is_hopeless() {
  const std::vector<const Warp*> looping = looping_warps();
  const auto is_at_mbarrier = [](const Warp* warp) {
    return warp->explain_wait && !warp->turn.polled_global;
  };
  if (std::all_of(looping.begin(), looping.end(), is_at_mbarrier)) {
    return looping.empty() || stalled_rounds_ > most_rounds_at_mbarriers;
  }
  machine.let_time_pass(++patience_spent_);

  // If all registers come round to the same values while memory stays the same, they always will.
  // Fingerprints are slow, so they are taken in ever rarer bursts.
  const std::uint64_t into_burst = patience_spent_ ^ std::uint64_t{1}
                                                         << (63 - __builtin_clzll(patience_spent_));
  if (into_burst == 0) {
    saved_fingerprint_ = fingerprint();
  } else if (into_burst <= 8) {
    is_frozen_ |= fingerprint() == saved_fingerprint_;
  }
  return is_frozen_ || fruitless_turns_ > most_fruitless_turns;
}

void Grid::give_up() {
  has_failed_ = true;
  cudaError_t error =
      machine.findings.is_expected(Fault::deadlock) ? cudaSuccess : cudaErrorLaunchTimeout;
  if (looping_warps().empty()) {
    try {
      is_stuck = true;
      run_round();
    } catch (const LaunchFailure& failure) {
      error = failure.error;
    }
  } else {
    machine.tell(&Listener::on_deadlock, *this);
  }
  machine.device(device()).kernel_error = error;
}

}  // namespace cudasim
