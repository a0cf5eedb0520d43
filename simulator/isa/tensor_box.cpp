#include "isa/tensor_box.h"

#include <algorithm>

#include "isa/memory.h"

namespace cudasim {
namespace {

// In the order of CUtensorMapDataType.
constexpr Type tensor_element_types[] = {
    {"u8", 'u', 8},   {"u16", 'u', 16}, {"u32", 'u', 32}, {"s32", 's', 32}, {"u64", 'u', 64},
    {"s64", 's', 64}, {"f16", 'f', 16}, types::f32,       types::f64,       {"bf16", 'f', 16},
    types::f32,       types::f32,       types::f32};

// Any number of these makes a NaN, in every format.
constexpr std::uint16_t tensor_nan_fill = 0x7ff7;

}  // namespace

TensorBox::TensorBox(Warp& warp, int lane, Address map, const std::vector<Register>& corner,
                     Address shared)
    : warp_(warp), lane_(lane), shared_(shared) {
  read_map(map);
  if (corner.size() != map_.rank) {
    refuse(Fault::out_of_bounds, "gives " + std::to_string(corner.size()) +
                                     " coordinates to a tensor map of rank " +
                                     std::to_string(map_.rank) + ". The two must be the same.");
  }
  if (row_count() * row_bytes() > largest_bulk_copy) {
    refuse(Fault::out_of_bounds, "copies a box that is larger than any block's shared memory.");
  }
  for (int i = 0; i < map_.rank; ++i) corner_[i] = warp.get<std::int32_t>(corner[i], lane);
  require_aligned(warp, lane, shared, 128, "its box in shared memory");
  if (corner_[0] * map_.element_size() % chunk_size != 0) {
    refuse(Fault::misaligned,
           "asks the TMA for a box whose rows start at element " + std::to_string(corner_[0]) +
               ". The first coordinate must be a multiple of 16 bytes, which is " +
               std::to_string(chunk_size / map_.element_size()) + " elements.");
  }
}

void TensorBox::read_map(Address address) {
  if (!is_in_window(address, local_window))
    require_aligned(warp_, lane_, address, 64, "its tensor map");
  std::uint64_t words[sizeof(TensorMap) / 8];
  for (std::size_t i = 0; i < std::size(words); ++i)
    words[i] = load_for_lane(warp_, lane_, address + 8 * i, 8);
  if (words[0] != TensorMap::encoded) {
    refuse(Fault::uninitialized,
           "gives the TMA a tensor map that was never encoded. Check what cuTensorMapEncodeTiled "
           "returns, and "
           "pass the map itself to the kernel, as a const __grid_constant__ parameter.");
  }
  std::memcpy(static_cast<void*>(&map_), words, sizeof map_);
  if (map_.is_interleaved) warp_.unsupported("a tensor map with an interleaved layout");
}

void TensorBox::refuse(Fault fault, const std::string& text) const {
  warp_.fail(fault, lane_, text, cudaErrorIllegalInstruction);
}

std::uint64_t TensorBox::row_count() const {
  std::uint64_t rows = 1;
  for (int i = 1; i < map_.rank; ++i) rows *= map_.elements_in_box(i);
  return rows;
}

// A row that is narrower than its swizzle still takes the whole width.
Address TensorBox::shared_address(std::uint32_t offset) const {
  if (!map_.swizzle_width) return shared_ + offset;
  return swizzled(shared_ + offset / row_bytes() * map_.swizzle_width + offset % row_bytes(),
                  map_.swizzle_width);
}

// Leaves out all that is beyond the tensor's edges, which may cut a chunk.
Pieces TensorBox::pieces_in_tensor() const {
  const std::uint32_t element = map_.element_size(), width = row_bytes(), rows = row_count();
  const auto tensor_width = std::int64_t(map_.sizes[0] * element);
  Pieces whole, cut;
  for (std::uint32_t row = 0; row < rows; ++row) {
    Address start = map_.address;
    bool is_inside = true;
    for (std::uint32_t i = 1, rest = row; i < map_.rank; rest /= map_.elements_in_box(i++)) {
      const std::uint64_t coordinate = corner_[i] + rest % map_.elements_in_box(i) * map_.steps[i];
      is_inside &= coordinate < map_.sizes[i];
      start += coordinate * map_.strides[i];
    }
    for (std::uint32_t byte = 0; is_inside && byte < width;) {
      const std::int64_t at = corner_[0] * element + byte * map_.steps[0];
      if (at >= tensor_width) break;
      const bool is_whole = map_.steps[0] == 1 && at + chunk_size <= tensor_width;
      const std::uint32_t size = is_whole ? chunk_size : element;
      if (at >= 0) (is_whole ? whole : cut).push_back({start + at, row * width + byte, size});
      byte += size;
    }
  }
  whole.insert(whole.end(), cut.begin(), cut.end());
  return whole;
}

BulkTransfer TensorBox::loading() const {
  BulkTransfer transfer{pieces_in_tensor()};
  transfer.bytes.resize(row_count() * row_bytes());
  for (std::uint32_t offset = 0; offset < transfer.bytes.size(); offset += chunk_size) {
    transfer.to.push_back({shared_address(offset), offset});
  }
  for (std::size_t offset = 0; map_.fills_with_nan && offset < transfer.bytes.size(); offset += 2) {
    std::memcpy(&transfer.bytes[offset], &tensor_nan_fill, 2);
  }
  transfer.rounds_to_tf32 = map_.type >= CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
  return transfer;
}

BulkTransfer TensorBox::storing(std::optional<AtomicOperation::Kind> operation) const {
  if (std::any_of(corner_.begin(), corner_.end(),
                  [](std::int64_t coordinate) { return coordinate < 0; })) {
    refuse(Fault::out_of_bounds,
           "stores a box at a negative coordinate. Only a load may start outside its tensor.");
  }
  BulkTransfer transfer{{}, pieces_in_tensor()};
  transfer.bytes.resize(row_count() * row_bytes());
  for (const Piece& piece : transfer.to)
    transfer.from.push_back({shared_address(piece.offset), piece.offset, piece.size});
  if (operation) {
    transfer.reduction = {*operation, tensor_element_types[map_.type]};
    if (!transfer.reduction->exists()) {
      warp_.unsupported("this reduction on a tensor of " +
                        std::string(transfer.reduction->type.name));
    }
  }
  return transfer;
}

}  // namespace cudasim
