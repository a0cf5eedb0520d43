// The tasks that the host hands out, its waits for them, and what orders them.
#pragma once

#include <map>
#include <optional>

#include "machine/tasks.h"

namespace cudasim::trace {

// A task or, without one, something that the host does itself.
struct Deed {
  std::uint64_t number;
  TaskHandle task;
  std::string what;
  Location where;
  Clock knows;  // the host's

  // Whether CUDA promises that this is over before the other starts.
  bool precedes(const Deed& later) const;
};

// Keeps the first deeds of the program, and those around any that is asked for.
class HostOrder {
 public:
  void add_task(const TaskHandle& task);
  void add_wait(const Clock& before, const Task& awaited);
  std::uint64_t add_host_access(const Location& where, const Clock& knows);

  // Returns the number of its deed, unless that has been forgotten.
  std::optional<std::uint64_t> keep(const Task& task);

  const std::map<std::uint64_t, Deed>& kept() const { return kept_; }
  std::uint64_t count() const { return count_; }

 private:
  void add(Deed deed);
  void keep_latest();

  std::map<std::uint64_t, Deed> kept_;
  std::deque<Deed> latest_;
  std::uint64_t count_ = 0, keeps_until_ = 300;
};

}  // namespace cudasim::trace
