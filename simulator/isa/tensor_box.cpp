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

bool tma_can_do(const AtomicOperation& reduction) {
  const auto& [kind, type] = reduction;
  if (kind == AtomicOperation::inc || kind == AtomicOperation::dec) return type == "u32";
  return reduction.exists() && type != "u16" && (kind != AtomicOperation::add || type != "s64");
}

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
    refuse(
        Fault::uninitialized,
        "gives the TMA a tensor map that was never encoded. Check what cuTensorMapEncodeTiled "
        "returns, and pass the map itself to the kernel, as a const __grid_constant__ parameter.");
  }
  std::memcpy(static_cast<void*>(&map_), words, sizeof map_);
  if (map_.is_interleaved) warp_.unsupported("a tensor map with an interleaved layout");
}

void TensorBox::refuse(Fault fault, const std::string& text) const {
  warp_.fail(fault, lane_, text, cudaErrorIllegalInstruction);
}

// A row that is narrower than its swizzle still takes the whole width.
Address TensorBox::shared_address(std::uint32_t offset) const {
  if (!map_.swizzle_width) return shared_ + offset;
  const std::uint32_t row = offset / map_.row_bytes(), byte = offset % map_.row_bytes();
  return swizzled(shared_ + row * map_.swizzle_width + byte, map_.swizzle_width);
}

// Leaves out all that is beyond the tensor's edges. A chunk that is cut goes element by element.
Pieces TensorBox::pieces_in_tensor(std::uint64_t tensor_row_bytes) const {
  const std::uint32_t element = map_.element_size(), width = map_.row_bytes();
  const std::uint32_t rows = map_.box_bytes() / width;
  Pieces whole, cut;
  for (std::uint32_t row = 0; row < rows; ++row) {
    Address start = map_.address;
    bool is_inside = true;
    for (std::uint32_t i = 1, rest = row; i < map_.rank; rest /= map_.rows_along(i++)) {
      const std::uint64_t coordinate =
          corner_[i] + std::int64_t{rest % map_.rows_along(i)} * map_.steps[i];
      is_inside &= coordinate < map_.sizes[i];
      start += coordinate * map_.strides[i];
    }
    for (std::uint32_t byte = 0; is_inside && byte < width; byte += chunk_size) {
      const std::uint64_t at = corner_[0] * element + byte;
      if (at >= tensor_row_bytes) continue;
      if (tensor_row_bytes - at >= chunk_size) {
        whole.push_back({start + at, row * width + byte});
        continue;
      }
      for (std::uint32_t done = 0; at + done < tensor_row_bytes; done += element) {
        cut.push_back({start + at + done, row * width + byte + done, element});
      }
    }
  }
  whole.insert(whole.end(), cut.begin(), cut.end());
  return whole;
}

BulkTransfer TensorBox::loading() const {
  BulkTransfer transfer{pieces_in_tensor(map_.sizes[0] * map_.element_size())};
  transfer.bytes.resize(map_.box_bytes());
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
  // A store cannot cut a chunk, so it runs on past the end of a row to a multiple of 16 bytes.
  BulkTransfer transfer{
      {}, pieces_in_tensor(round_up(map_.sizes[0] * map_.element_size(), chunk_size))};
  transfer.bytes.resize(map_.box_bytes());
  for (const Piece& piece : transfer.to)
    transfer.from.push_back({shared_address(piece.offset), piece.offset});
  if (!operation) return transfer;

  transfer.reduction = {*operation, tensor_element_types[map_.type]};
  transfer.flushes_denormals = map_.type == CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ ||
                               map_.type == CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ;
  if (!tma_can_do(*transfer.reduction)) {
    warp_.machine().findings.report_failure(warp_.location(),
                                            "the TMA has no such reduction for a tensor of " +
                                                std::string(transfer.reduction->type.name) + ".");
    throw LaunchFailure{cudaErrorIllegalInstruction};
  }
  return transfer;
}

}  // namespace cudasim
