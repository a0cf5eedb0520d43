// An mbarrier: a barrier in shared memory that counts both arrivals and bytes.
#pragma once

#include "isa/decoder.h"

namespace cudasim {

struct Mbarrier {
  Block& block;
  std::uint32_t address;  // within that block
  int expected = 0, pending = 0;
  std::int64_t bytes_announced = 0, bytes_landed = 0;  // in this phase
  Time phase = 0;
  View arriving{}, completed{};

  // Makes the request's accesses part of the present phase. Call it before `land`.
  void cover(Request& request) const;
  void land(std::int64_t bytes);

  void arrive(int count, const View& view);

 private:
  Agent agent() const { return Agent(agents::first_mbarrier + address / 8); }
  void end_phase_if_complete();
};

// The one at a shared address, which may be in another block of the cluster. Null, after a finding,
// if that is no initialised mbarrier.
Mbarrier* mbarrier_at(Warp& warp, int lane, std::uint32_t address);

// cp.async.mbarrier.arrive. The arrival counts only with .noinc.
void arrive_after_copies(Warp& warp, Lanes lanes, const AddressOperand& operand, bool is_counted);

}  // namespace cudasim
