// Accesses that are too large for a lane: those of the TMA and of wgmma.
#pragma once

#include <vector>

#include "machine/access.h"

namespace cudasim {

constexpr std::uint32_t chunk_size = 16;  // the unit in which that hardware moves and swizzles

// Up to a chunk of memory, and where its bytes are in a buffer.
struct Piece {
  Address address;
  std::uint32_t offset, size = chunk_size;
};
using Pieces = std::vector<Piece>;

// The pieces give the size of the request. Those of one size go fastest if they stand together.
void read_pieces(Warp& warp, const Request& request, const Pieces& pieces, char* buffer);
void write_pieces(Warp& warp, const Request& request, const Pieces& pieces, const char* buffer);
void update_pieces(Warp& warp, const Request& request, const Pieces& pieces,
                   const std::function<void(const Piece& piece, char* memory)>& change);

// Within each row of `width` bytes, chunks change places by the number of their 128-byte line.
// The pattern begins at `first_line`. A width of one chunk changes nothing.
inline Address swizzled(Address address, std::uint32_t width, std::uint32_t first_line = 0) {
  return address ^ ((address / 128 - first_line) * chunk_size & (width - 1));
}

}  // namespace cudasim
