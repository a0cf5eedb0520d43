// Works out which bytes a tensor copy moves.
#pragma once

#include "isa/bulk_transfer.h"
#include "isa/tensor_map.h"

namespace cudasim {

// A box of a tensor, and its place in shared memory. What the TMA would refuse ends the launch.
class TensorBox {
 public:
  TensorBox(Warp& warp, int lane, Address map, const std::vector<Register>& corner, Address shared);

  BulkTransfer loading() const;
  BulkTransfer storing(std::optional<AtomicOperation::Kind> operation) const;

 private:
  void read_map(Address address);
  Pieces pieces_in_tensor(std::uint64_t tensor_row_bytes) const;
  Address shared_address(std::uint32_t offset) const;
  [[noreturn]] void refuse(Fault fault, const std::string& text) const;

  Warp& warp_;
  int lane_;
  Address shared_;
  TensorMap map_;
  TensorMap::PerDimension<std::int64_t> corner_{};
};

}  // namespace cudasim
