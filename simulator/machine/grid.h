// A launch while it runs: its clusters, their blocks, and the rounds in which their warps take
// turns.
#pragma once

#include <deque>

#include "cudasim/vector_types.h"
#include "machine/program.h"
#include "machine/tasks.h"
#include "machine/warp.h"

namespace cudasim {

class Grid;
struct Cluster;

struct Launch {
  Kernel& kernel;
  dim3 grid, block;
  std::size_t dynamic_shared = 0;
  std::vector<std::uint32_t> parameters{};  // the start of the kernel's frame
  dim3 cluster{1, 1, 1};
  bool has_clusters = false;
  bool is_cooperative = false;
};

inline std::uint64_t volume_of(dim3 size) { return std::uint64_t{size.x} * size.y * size.z; }

inline uint3 position_in(dim3 size, std::uint64_t number) {
  return {unsigned(number % size.x), unsigned(number / size.x % size.y),
          unsigned(number / size.x / size.y)};
}

// What reports need to know of a launch, also after it has ended.
struct LaunchRecord {
  const Program& program;
  TaskHandle task;
  dim3 grid, block, cluster;
  std::uint32_t first_serial;  // blocks are numbered cluster by cluster

  uint3 block_index(std::uint32_t serial) const;
  std::string describe_thread(std::uint32_t serial, int thread) const;
  Location location_of(Site site) const { return {program.lines_at(site), task->where}; }
  Party party(std::uint32_t serial, int thread, Site site,
              std::optional<std::size_t> byte = std::nullopt) const {
    return {task.get(), this, serial, thread, site, byte};
  }
};

struct Block : Parts {
  Block(Cluster& owner, int rank_in_cluster);

  Grid& grid;
  Cluster& cluster;
  const int rank;
  std::uint32_t serial = 0;
  uint3 index{};
  std::deque<Warp> warps;
  int live_warps = 0;
  BlockOrder order;

  std::vector<char> shared_bytes;
  std::deque<Region>
      shared;  // its variables in the order of their addresses, then the dynamic part

  // None of its warps can go on by itself, so lanes that wait for others of their warp must give
  // up.
  bool is_stuck = false;

  void start(std::uint32_t new_serial);
  void take_turn();
  void note_progress() { has_progressed_ = true; }
  void note_exit(const Warp& warp);
  void note_ticket(Warp& warp);  // it has drawn a number from a counter in global memory

 private:
  bool run_warps();

  bool has_progressed_ = false, has_ticket_ = false;
};

// Blocks that are resident together. Without clusters, each block is one.
struct Cluster : Parts {
  explicit Cluster(Grid& owner);

  Grid& grid;
  std::deque<Block> blocks;
  Flags flags;
};

class Grid final : public Work, public Parts {
 public:
  struct Round {
    bool thread_exited = false;
    bool barrier_moved = false;
    bool flag_changed = false;  // by an atomic, a volatile store or an mbarrier
  };

  Grid(Machine& owner, Task& its_task, Launch its_launch);

  Machine& machine;
  Task& task;
  const Launch launch;
  const int threads_per_block;
  const std::uint64_t cluster_count;
  std::shared_ptr<const LaunchRecord> record;

  std::vector<std::unique_ptr<Cluster>> resident;
  std::uint64_t admitted = 0;  // clusters
  Round round;
  bool has_tickets = false;  // the resident blocks have drawn them in reverse order

  // No warp can go on, so those at a barrier must say what they are waiting for, and fail.
  bool is_stuck = false;

  int device() const { return launch.kernel.device; }

  // Those that gave up their last turn in a loop.
  std::vector<const Warp*> looping_warps() const;

  Progress advance() override;
  bool is_hopeless() override;
  void give_up() override;

 private:
  Progress run_rounds();
  void run_round();
  bool admit();
  std::uint64_t fingerprint() const;

  std::vector<std::unique_ptr<Cluster>> spare_;
  bool has_failed_ = false;

  // Since a thread last exited, and since anything last changed.
  std::uint64_t rounds_without_exit_ = 0, stalled_rounds_ = 0;
  std::uint64_t fruitless_turns_ = 0, patience_spent_ = 0, saved_fingerprint_ = 0;
  bool is_frozen_ = false;
};

}  // namespace cudasim
