// The work that streams, graphs and kernels hand to the devices, and what orders it.
//
// A task runs as soon as those that it depends on have finished, which is one of the orders that
// CUDA allows. Its clock says which others CUDA promises to be over by then, and only that counts
// when accesses are compared. A kernel that waits for something outside itself is set aside.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "machine/clock.h"
#include "machine/location.h"

namespace cudasim {

enum class Progress { stalled, advanced, finished };

// The part of a task that may take several goes.
struct Work {
  virtual ~Work() = default;
  virtual Progress advance() = 0;

  // Asked again and again while the host waits and all work is stalled.
  virtual bool is_hopeless() = 0;
  virtual void give_up() = 0;
};

struct Task;
using TaskHandle = std::shared_ptr<Task>;

struct Task : std::enable_shared_from_this<Task> {
  // Where it was put, for advice on what is missing.
  struct Origin {
    bool is_non_blocking = false;
    bool is_legacy = false;
    Address stream = 0;              // its handle
    std::uint64_t graph_launch = 0;  // counted from 1
    const Task* parent = nullptr;    // only compared, since it may be gone
    bool is_tail = false;
    bool is_captured = false;
    bool is_from_pageable_memory = false;
  };

  std::string what;  // "kernel `twice`", "the copy". Empty for one that only joins others.
  Location where;
  int device = 0;
  Origin origin;
  bool is_hosts = false;  // done by the calling thread itself, outside any stream
  std::function<std::unique_ptr<Work>(Task&)> start;  // returns null if that was all

  // A programmatic dependent launch does not wait for the kernels before it. Its threads do.
  bool may_start_early = false;

  Clock before;          // what is over when it starts
  Clock awaited;         // what is over after griddepcontrol.wait
  Clock when_triggered;  // what is over when one that may start early does
  Clock after;           // what is over when it has finished, itself included
  bool is_finished = false;

  // Tasks that are ordered one after another share an actor, so clocks stay small.
  Actor actor = 0;
  Time time = 0;
  bool is_before(const Clock& clock) const { return clock.time_of(actor) >= time; }

 private:
  friend class TaskQueue;
  std::unique_ptr<Work> work_;
  std::vector<TaskHandle> dependents_;
  int unfinished_dependencies_ = 0;
  bool has_started_ = false;
};

class TaskQueue {
 public:
  // `task` may be running: it then finishes only after the other.
  void make_wait(const TaskHandle& task, const TaskHandle& other);

  void add(const TaskHandle& task);

  // Runs all that can run. Returns whether anything got on.
  bool run();

  // For a host that waits while nothing gets on: ends a deadlock, once it is sure to be one.
  void look_for_deadlock();

  std::size_t unfinished() const { return unfinished_; }
  bool is_idle() const { return unfinished_ == 0; }
  bool is_running() const { return is_running_; }

 private:
  void begin(Task& task);
  bool advance(const TaskHandle& task);
  void finish(const TaskHandle& task);
  static void inherit(Task& task, const Task& from);

  std::deque<TaskHandle> ready_;
  std::vector<TaskHandle> set_aside_;
  std::vector<Time> last_time_of_actor_;
  std::atomic<std::size_t> unfinished_{0};  // which host code reads without the lock
  bool is_running_ = false;
};

}  // namespace cudasim
