// Two accesses to a byte race if one writes, nothing orders them, and they are not both atomic in a
// wide enough scope. That the answer came out right makes no difference.
//
// threads.cpp compares a warp's access with earlier ones. tasks.cpp does so for copies and the
// host.
#pragma once

#include "checkers/races/advice.h"

namespace cudasim {

// A copy, a fill or a library call, which is remembered as a whole and not cell by cell.
struct Touch {
  TaskHandle task;
  Extent extent;
  bool writes;
  const char* verb;
};

// A part of each region: the tasks that have used it, and that the host has not yet waited for.
struct Users {
  std::vector<Touch> touches;
  std::vector<TaskHandle> kernels;

  // The touches that one launch is not known to follow.
  std::uint32_t launch_of_rivals = 0;
  std::vector<Touch> rivals;
};

class RaceChecker : public Listener {
 public:
  explicit RaceChecker(Machine& its_machine) : machine(its_machine) {}

  void on_launch(Grid& grid) override;
  void on_access(const Access& access) override;
  void on_block_exit(Block& block) override;
  void on_transfer(Task& task, const Transfer& transfer) override;
  void on_host_access(const HostAccess& access) override;

  Machine& machine;
  EventLog events;
  std::unordered_set<Site> reads_before_swaps;
  bool has_narrow_atomics = false;

  // Null once the host has waited for it, after which it races with nothing.
  const LaunchRecord* launch_of(std::uint32_t block) const;

  bool is_flag_read(const Event& event);
  const std::vector<Touch>& rivals_of(const Grid& grid, Region& region);

  // What a read by the host would race with now, or nothing.
  std::string describe_pending_write(const Extent& extent);

 private:
  // An access that no thread makes.
  struct Outsider {
    const Clock& knows;
    const Extent& extent;
    AccessKind kind;
    bool is_copy;
  };
  struct Rival {
    const Task* task;
    std::size_t offset;
    std::function<std::string()> deed;  // "the copy at a.cu:7 writes it"
    bool is_system_atomic = false;
    Party party{task};
  };

  std::optional<Rival> find_rival(const Outsider& outsider);
  std::optional<Rival> find_rival_thread(const Outsider& outsider);
  void touch(Task& task, const Extent& extent, bool writes, const char* verb);
  Users& pruned_users_of(Region& region);

  std::deque<std::shared_ptr<const LaunchRecord>> launches_;
  std::unordered_map<Site, bool> is_waited_for_;
  std::unordered_set<Address> updated_by_host_;  // with atomics
};

}  // namespace cudasim
