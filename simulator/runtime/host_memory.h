// Knows the blocks of the host's heap, so that a copy which overruns one, or uses one that has been
// freed, is found.
#pragma once

#include "machine/system.h"

namespace cudasim {

// What the compiler knew of the sizes of the objects in the call that is being made.
struct Room {
  std::size_t at_destination = SIZE_MAX, at_source = SIZE_MAX;
};
Room take_noted_room();

// For one side of a copy, in ordinary host memory.
bool report_if_bad(AddressRange bytes, std::size_t room, const char* role);

// What the program itself has from malloc and new.
std::size_t host_bytes_in_use();

}  // namespace cudasim
