// What the families that touch memory have in common.
#pragma once

#include "isa/decoder.h"

namespace cudasim {

// The fences that go with an access, or stand alone.
struct Semantics {
  bool acquires = false, releases = false;
  bool is_given = false;  // .relaxed counts
};
Semantics take_semantics(Decoder& decoder);

// Parameters are rows too, so loading or storing one is a move.
Action move_register(Register target, Register source, int bits);

// The offset in local memory, if these lanes all ask for the same `size` bytes of it. Such an
// access needs no checks, and moves whole rows.
std::optional<std::uint32_t> uniform_local_offset(const Warp& warp, Lanes lanes,
                                                  const AddressOperand& address, Space space,
                                                  std::size_t size);

// For the functions that the machine serves: one lane's checked access through a generic pointer.
std::uint64_t load_for_lane(Warp& warp, int lane, Address address, std::uint32_t size);
void store_for_lane(Warp& warp, int lane, Address address, std::uint32_t size, std::uint64_t value);
std::string load_text(Warp& warp, int lane, Address address);

using LaneFunction = std::uint64_t (*)(Warp& warp, int lane,
                                       const std::vector<std::uint64_t>& arguments);
Action serve_lane_by_lane(const Call& call, std::size_t argument_count, LaneFunction function);

}  // namespace cudasim
