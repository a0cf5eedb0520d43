// A vector clock: for each actor, the time before which all that it did is known to be over.
#pragma once

#include <cstdint>
#include <memory>

namespace cudasim {

using Actor = std::uint64_t;
using Time = std::uint32_t;

// Clocks are copied and joined all the time, and mostly differ little. So each is an immutable
// radix tree that shares its branches with its relatives, and a join visits only those that differ.
class Clock {
 public:
  Time time_of(Actor actor) const;
  void advance(Actor actor, Time time);
  void join(const Clock& other);
  bool covers(const Clock& other) const;
  bool empty() const { return !root_; }

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
};

}  // namespace cudasim
