// Which loads from global memory were in flight while arithmetic went on. Each multiply-add between
// a load's request and its arrival hides one of its bytes.
#pragma once

#include <functional>

#include "machine/machine.h"

namespace cudasim {

// By each lane that executes it. A product with no sum counts too, as compilers may fuse either.
std::uint32_t multiply_adds_in(const std::string& opcode);

// Those so far, as a part of a warp or of a block.
struct MultiplyAdds {
  std::uint64_t done = 0;
};

class Overlap {
 public:
  // Is told how many bytes of a load were hidden, when it arrives.
  using Credit = std::function<void(Site load, std::uint64_t bytes)>;

  explicit Overlap(Credit credit) : credit_(std::move(credit)) {}

  void note_global_read(const Access& access, const Access::Piece& piece) const;

  // A plain load arrives when its warp stores the value in shared memory.
  void note_shared_write(const Access& access) const;

  // An asynchronous copy arrives when a warp of its block first learns that it is over.
  void note_wait(Warp& warp, const View& learned) const;

 private:
  Credit credit_;
};

}  // namespace cudasim
