#include "isa/bulk_transfer.h"

#include <cmath>

#include "isa/bulk_groups.h"
#include "isa/mbarrier.h"
#include "isa/small_floats.h"

namespace cudasim {
namespace {

Address in_block_of_rank(Address address, int rank) {
  return address % (1 << rank_shift) + (Address(rank + 1) << rank_shift);
}

}  // namespace

Request BulkTransfer::request(int lane, Space space, AccessKind kind) const {
  Request asked{space, 0, kind, Scope::device};
  asked.issuer = lane;
  asked.is_generic_proxy = is_generic_proxy;
  return asked;
}

void BulkTransfer::read(Warp& warp, const Request& request) {
  read_pieces(warp, request, from, bytes.data());
  if (!rounds_to_tf32) return;
  for (const Piece& piece : from) {
    for (std::size_t at = piece.offset; at < piece.offset + piece.size; at += sizeof(float)) {
      float value;
      std::memcpy(&value, &bytes[at], sizeof value);
      const std::uint32_t rounded =
          std::isnan(value) ? 0x7fffe000 : narrow(SmallFloat::tf32, value);
      std::memcpy(&bytes[at], &rounded, sizeof rounded);
    }
  }
}

void BulkTransfer::write(Warp& warp, Request request) const {
  if (!reduction) return write_pieces(warp, request, to, bytes.data());
  request.kind = AccessKind::atomic;
  update_pieces(warp, request, to, [&](const Piece& piece, char* memory) {
    const std::size_t width = reduction->type.bits / 8;
    for (std::size_t at = 0; at < piece.size; at += width) {
      std::uint64_t value = 0, brought = 0;
      std::memcpy(&value, memory + at, width);
      std::memcpy(&brought, &bytes[piece.offset + at], width);
      value = reduction->apply(value, brought, 0, flushes_denormals);
      std::memcpy(memory + at, &value, width);
    }
  });
}

void BulkTransfer::send_to_global(Warp& warp, int lane) {
  Request reading = request(lane, Space::shared, AccessKind::read);
  Request writing = request(lane, Space::global, AccessKind::write);
  reading.agent = agents::bulk_store_read;
  writing.agent = agents::bulk_store_write;
  read(warp, reading);
  write(warp, writing);
  if (!from.empty()) warp.part<BulkGroups>().note_store(warp, lane);
}

void BulkTransfer::send_to_shared(Warp& warp, int lane, Space source, std::uint32_t mbarrier,
                                  std::optional<std::uint16_t> receivers) {
  bool has_read = false;
  const auto deliver = [&](std::uint32_t address) {
    Mbarrier* landing = mbarrier_at(warp, lane, address);
    if (!landing) return;
    Request reading = request(lane, source, AccessKind::read);
    Request writing = request(lane, Space::shared, AccessKind::write);
    landing->cover(reading);
    landing->cover(writing);
    if (!std::exchange(has_read, true)) read(warp, reading);
    write(warp, writing);
    landing->land(std::int64_t(bytes.size()));
  };

  if (!receivers) {
    if (!to.empty() &&
        owner_of_shared(warp.block, to.front().address) != owner_of_shared(warp.block, mbarrier)) {
      warp.fail(
          Fault::out_of_bounds, lane,
          "sends data to one block, but counts its bytes on an mbarrier in another. Give both "
          "addresses to mapa with the same rank.",
          cudaErrorIllegalAddress);
    }
    return deliver(mbarrier);
  }

  const int blocks = int(warp.block.cluster.blocks.size());
  if (*receivers >> blocks) {
    warp.fail(Fault::out_of_bounds, lane,
              "multicasts to the block of rank " +
                  std::to_string(blocks + first_lane(*receivers >> blocks)) +
                  ", but its cluster has only " + std::to_string(blocks) +
                  ". The mask has a bit for each rank.",
              cudaErrorIllegalAddress);
  }
  // The sender's own block comes first, so that its own wait covers the one read of the source.
  for (int turn = 0; turn < blocks; ++turn) {
    const int rank = (warp.block.rank + turn) % blocks;
    if (!(*receivers >> rank & 1)) continue;
    for (Piece& piece : to) piece.address = in_block_of_rank(piece.address, rank);
    deliver(in_block_of_rank(mbarrier, rank));
  }
}

void require_aligned(const Warp& warp, int lane, Address address, std::uint32_t multiple,
                     const char* what) {
  if (address % multiple == 0) return;
  const std::string bytes = std::to_string(multiple);
  warp.fail(Fault::misaligned, lane,
            std::string("starts an asynchronous copy with ") + what + " " +
                std::to_string(address % multiple) + " bytes past a multiple of " + bytes +
                ". Declare the array alignas(" + bytes +
                "), and keep offsets into it multiples of " + bytes + " bytes.",
            cudaErrorMisalignedAddress);
}

}  // namespace cudasim
