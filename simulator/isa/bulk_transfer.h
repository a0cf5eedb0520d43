// One thread's asynchronous copy, once it is known which bytes it moves.
#pragma once

#include "isa/atomics.h"
#include "isa/pieces.h"

namespace cudasim {

struct BulkTransfer {
  Pieces from{}, to{};
  std::vector<char> bytes{};  // on their way; those that no piece reads are there from the start
  std::optional<AtomicOperation> reduction{};
  bool rounds_to_tf32 = false, flushes_denormals = false;
  bool is_generic_proxy = false;

  // From shared memory, in the thread's present bulk group.
  void send_to_global(Warp& warp, int lane);

  // To one block, or with `receivers` to the same place and mbarrier in each of those ranks.
  void send_to_shared(Warp& warp, int lane, Space source, std::uint32_t mbarrier,
                      std::optional<std::uint16_t> receivers = std::nullopt);

 private:
  Request request(int lane, Space space, AccessKind kind) const;
  void read(Warp& warp, const Request& request);
  void write(Warp& warp, Request request) const;
};

// Ends the launch unless the address is a multiple. `what` is "the source", say.
void require_aligned(const Warp& warp, int lane, Address address, std::uint32_t multiple,
                     const char* what);

}  // namespace cudasim
