// wmma.load and wmma.store, which move a fragment from or to a tile of memory.
//
// The guide says that each waits for the whole warp before it begins, so what the lanes did earlier
// is ordered before it. A load is over once any lane has its share. A store needs a barrier after
// it.
#include <algorithm>

#include "isa/matrix_fragment.h"
#include "machine/access.h"

namespace cudasim {
namespace {

// A line is a row or a column, whichever is contiguous in memory.
class WmmaTile {
 public:
  WmmaTile(Decoder& decoder, MatrixFragment fragment, MatrixFragment::Order order, bool is_sum,
           bool loads)
      : fragment_(std::move(fragment)),
        request_{decoder.take_space(), 0, loads ? AccessKind::read : AccessKind::write},
        address_(decoder.address(loads ? 1 : 0)),
        element_bytes_(fragment_.type.bits / 8),
        lines_(order == MatrixFragment::by_rows ? fragment_.rows : fragment_.columns),
        line_bytes_(fragment_.rows * fragment_.columns / lines_ * element_bytes_),
        stride_(decoder.operand_count() > 2 ? decoder.source(2, types::b32)
                                            : decoder.constant(line_bytes_ / element_bytes_)) {
    is_sum ? divide_by_owner() : divide_in_strips();
    loads ? fragment_.take_targets(decoder, 0) : fragment_.take_sources(decoder, 1);
  }

  void run(Warp& warp) const {
    const Placement placement = find_placement(warp);
    order_lanes(warp, all_lanes);
    request_.kind == AccessKind::read ? load_fragment(warp, placement)
                                      : store_fragment(warp, placement);
  }

 private:
  // The tile's bytes with no padding between lines, and room to move a whole word at the end.
  using Packed = std::array<char, 1024 + 8>;

  struct Placement {
    Address start, stride_bytes;
  };

  // One request of the warp, and where in the packed tile each lane's bytes are.
  struct Part {
    Lanes lanes = 0;
    Row offsets{};
  };

  void add_piece(std::uint32_t offset) {
    if (parts_.empty() || parts_.back().lanes == all_lanes) parts_.emplace_back();
    const int lane = count_lanes(parts_.back().lanes);
    parts_.back().lanes |= only_lane(lane);
    parts_.back().offsets[lane] = offset;
  }

  // The warp reads an operand as ldmatrix would, so that padding cures the same bank conflicts.
  void divide_in_strips() {
    request_.size = request_.alignment = std::min(16u, line_bytes_);
    for (std::uint32_t along = 0; along < line_bytes_; along += request_.size) {
      for (std::uint32_t line = 0; line < lines_; ++line) add_piece(line * line_bytes_ + along);
    }
  }

  // Each lane moves its own sums, two at once where they are neighbours.
  void divide_by_owner() {
    const int together = fragment_.place(0, 1) == 1 ? 2 : 1;
    request_.size = request_.alignment = together * element_bytes_;
    for (int element = 0; element < fragment_.share(); element += together) {
      for (int lane = 0; lane < warp_size; ++lane)
        add_piece(fragment_.place(lane, element) * element_bytes_);
    }
  }

  Addresses addresses_of(const Part& part, Placement placement) const {
    const int line_shift = __builtin_ctz(line_bytes_);
    Addresses addresses;
    for (int lane = 0; lane < warp_size; ++lane) {
      const std::uint32_t offset = part.offsets[lane];
      addresses[lane] = placement.start + (offset >> line_shift) * placement.stride_bytes +
                        (offset & (line_bytes_ - 1));
    }
    return addresses;
  }

  void load_fragment(Warp& warp, Placement placement) const {
    Packed packed{};
    for (const Part& part : parts_) {
      Row words[4];
      load(warp, part.lanes, request_, addresses_of(part, placement), words);
      for (const int lane : each(part.lanes)) {
        char* const to = &packed[part.offsets[lane]];
        if (request_.size == 2) std::memcpy(to, &words[0][lane], 2);
        for (std::size_t word = 0; word < request_.size / 4; ++word)
          std::memcpy(to + 4 * word, &words[word][lane], 4);
      }
    }
    order_lanes(warp, all_lanes);
    fragment_.write(warp, [&, mask = ~0ull >> (64 - fragment_.type.bits)](std::size_t place) {
      std::uint64_t bits;
      std::memcpy(&bits, &packed[place * element_bytes_], sizeof bits);
      return bits & mask;
    });
  }

  void store_fragment(Warp& warp, Placement placement) const {
    Packed packed{};
    fragment_.read(warp, [&](std::size_t place, std::uint64_t bits) {
      std::memcpy(&packed[place * element_bytes_], &bits, element_bytes_);
    });
    for (const Part& part : parts_) {
      Row words[4];
      for (std::size_t word = 0; 4 * word < request_.size; ++word) {
        for (int lane = 0; lane < warp_size; ++lane) {
          std::memcpy(&words[word][lane], &packed[part.offsets[lane] + 4 * word], 4);
        }
      }
      store(warp, part.lanes, request_, addresses_of(part, placement), words);
    }
  }

  Placement find_placement(const Warp& warp) const {
    const Addresses starts = address_.in(warp, request_.space);
    const Row& strides = *warp.rows(stride_);
    if (lanes_where(
            [&](int lane) { return starts[lane] != starts[0] || strides[lane] != strides[0]; })) {
      warp.fail(Fault::bad_mask, 0,
                "makes a WMMA call with other arguments than the rest of its warp. All 32 lanes "
                "share one matrix: choose it, and any branch around the call, by the warp's index "
                "and not the thread's.",
                cudaErrorLaunchFailure);
    }
    const Address stride_bytes = Address{strides[0]} * element_bytes_;
    check_alignment(warp, starts[0], stride_bytes);
    return {starts[0], stride_bytes};
  }

  // The guide's rules. A tile with shorter lines need only be aligned to a line, or its neighbour
  // could not be loaded.
  void check_alignment(const Warp& warp, Address start, Address stride_bytes) const {
    const std::uint32_t alignment = std::min(32u, line_bytes_);
    if (const Address excess = start % alignment) {
      warp.fail(
          Fault::misaligned, 0,
          "passes WMMA a matrix that starts " + std::to_string(excess) +
              " bytes past a multiple of " + std::to_string(alignment) +
              ". Declare a shared array __align__(32), and start each tile at such a multiple.",
          cudaErrorMisalignedAddress);
    }
    if (stride_bytes % std::min(16u, line_bytes_) != 0) {
      warp.fail(Fault::misaligned, 0,
                "passes WMMA a leading dimension of " + std::to_string(stride_bytes) +
                    " bytes. Pad it to a multiple of 16 bytes: 8 halves or 4 floats.",
                cudaErrorMisalignedAddress);
    }
  }

  MatrixFragment fragment_;
  Request request_;
  AddressOperand address_;
  std::uint32_t element_bytes_, lines_, line_bytes_;
  Register stride_;
  std::vector<Part> parts_;
};

}  // namespace

Action decode_wmma_transfer(Decoder& decoder) {
  const bool loads = decoder.take("load");
  const int role = loads ? decoder.take_one_of({"a", "b", "c"}) : MatrixFragment::sum;
  const int layout = decoder.take_one_of({"row", "col"});
  Decoder::require(role >= 0 && layout >= 0 &&
                   (loads || (decoder.take("store") && decoder.take("d"))));
  const ProductShape shape = take_product_shape(decoder);
  const Type type = decoder.take_type();
  const bool is_sum = role == MatrixFragment::sum;
  require_wmma_form(decoder, shape, type, is_sum);

  const auto order = MatrixFragment::Order(layout);
  const WmmaTile tile(decoder, {MatrixFragment::Role(role), shape, type, true, order}, order,
                      is_sum, loads);
  return action([=](Warp& warp, Lanes lanes) {
    if (warp.gather(lanes, "a WMMA call")) tile.run(warp);
  });
}

}  // namespace cudasim
