// The events that the machine tells of. A checker hears those that it needs, and knows no other.
#pragma once

#include "machine/access.h"
#include "machine/grid.h"

namespace cudasim {

// By the program's own host code, to a region that it may touch and that is being watched.
struct HostAccess {
  Region& region;
  std::size_t offset, size;
  AccessKind kind;
  Address site;
};

// What the compiler's check of an index into an array of known size has found.
struct BadIndex {
  const Warp& warp;
  int lane;
  std::int64_t index;
  std::string array_type;
};

// An instruction that has just parted a warp's lanes, or that orders, waits or starts work in the
// background. Only code that isa/announcing.h has decoded tells of these.
struct Control {
  const Warp& warp;
  const ptx::Statement& statement;
  Site site;
  Lanes together;  // those that came to it
  Lanes lanes;     // those of them that executed it
  Lanes held;      // those of these that have to try again
};

struct Listener {
  virtual ~Listener() = default;

  virtual void on_launch(Grid&) {}
  virtual void on_round(Grid&) {}
  virtual void on_deadlock(Grid&) {}
  virtual void on_grid_end(Grid&) {}
  virtual void on_block_start(Block&) {}
  virtual void on_block_exit(Block&) {}

  // Lanes have finished an instruction. Only the listener that was attached last hears this.
  virtual void on_instruction(Warp&, Site, Lanes) {}
  // Lanes have waited, and now know that all of a view is over. The same listener alone hears it.
  virtual void on_wait(Warp&, const View&) {}

  virtual void on_access(const Access&) {}
  virtual void on_stray_access(const StrayAccess&) {}
  virtual void on_bad_index(const BadIndex&) {}

  // Lanes come to a barrier for the whole block. The first of them is told apart.
  virtual void on_barrier(const Warp&, Lanes, bool /*is_first*/) {}

  virtual void on_control(const Control&) {}
  virtual void on_phase_end(const Block&, std::uint32_t /*mbarrier*/, Time /*phase*/) {}

  // When it is asked for, and so before its clocks are set.
  virtual void on_task(const TaskHandle&) {}
  virtual void on_host_wait(const Task&) {}

  // Before the bytes move.
  virtual void on_transfer(Task&, const Transfer&) {}
  virtual void on_host_access(const HostAccess&) {}

  virtual void on_allocation(Region&) {}
  virtual void on_program_end() {}

  // The last event, also of a program that crashes or is stopped.
  virtual void on_exit() {}
};

}  // namespace cudasim
