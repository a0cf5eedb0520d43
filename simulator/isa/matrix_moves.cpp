// ldmatrix, stmatrix and movmatrix, which move 8 by 8 matrices of 16-bit elements.
//
// Lane i accesses row i on behalf of all. Waiting for the warp orders no memory, so rows that other
// lanes wrote need a barrier first. But once any lane has its share of a load, the load is over.
#include "isa/matrix.h"
#include "machine/access.h"

namespace cudasim {
namespace {

constexpr std::uint32_t matrix_row_bytes = 16;

// In a register, lane 4r + w holds word w of row r.
Row transposed_matrix(const Row& matrix) {
  Row result;
  for (int lane = 0; lane < warp_size; ++lane) {
    const int column = lane / 4, upper = lane % 4 * 8 + column / 2, shift = column % 2 * 16;
    result[lane] = (matrix[upper] >> shift & 0xffff) | matrix[upper + 4] >> shift << 16;
  }
  return result;
}

struct MatrixRows {
  const char* instruction;
  Request request;
  AddressOperand address;
  std::vector<Register> matrices;
  bool transposes;

  Lanes lanes() const { return all_lanes >> (warp_size - 8 * matrices.size()); }

  Addresses addresses(const Warp& warp) const {
    const Addresses found = address.in(warp, request.space);
    for (const int lane : each(lanes())) {
      if (request.space == Space::generic && !is_in_window(found[lane], shared_window)) {
        warp.fail(Fault::out_of_bounds, lane,
                  std::string("gives ") + instruction +
                      " a row that is not in shared memory, which is all that it can reach.",
                  cudaErrorIllegalAddress);
      }
      if (const Address excess = found[lane] % matrix_row_bytes) {
        warp.fail(Fault::misaligned, lane,
                  std::string("gives ") + instruction + " a row that starts " +
                      std::to_string(excess) +
                      " bytes past a multiple of 16. Declare the tile __align__(16), and pad its "
                      "rows by a multiple of 16 bytes: 8 halves.",
                  cudaErrorMisalignedAddress);
      }
    }
    return found;
  }

  void load_into_registers(Warp& warp) const {
    Row words[4];
    load(warp, lanes(), request, addresses(warp), words);
    order_lanes(warp, all_lanes);
    for (std::size_t index = 0; index < matrices.size(); ++index) {
      Row matrix;
      for (int lane = 0; lane < warp_size; ++lane)
        matrix[lane] = words[lane % 4][8 * index + lane / 4];
      if (transposes) matrix = transposed_matrix(matrix);
      warp.write_rows(matrices[index], all_lanes, &matrix, false, false);
    }
  }

  void store_from_registers(Warp& warp) const {
    Row words[4] = {};
    for (std::size_t index = 0; index < matrices.size(); ++index) {
      const Row& held = *warp.rows(matrices[index]);
      const Row matrix = transposes ? transposed_matrix(held) : held;
      for (int lane = 0; lane < warp_size; ++lane)
        words[lane % 4][8 * index + lane / 4] = matrix[lane];
    }
    store(warp, lanes(), request, addresses(warp), words);
  }
};

Action decode_movmatrix(Decoder& decoder) {
  Decoder::require(decoder.take("trans"));
  const Register target = decoder.target(0, types::b32), source = decoder.source(1, types::b32);
  return action([=](Warp& warp, Lanes lanes) {
    if (!warp.gather(lanes, "movmatrix")) return;
    const Row matrix = transposed_matrix(*warp.rows(source));
    warp.write_rows(target, all_lanes, &matrix, false, false);
  });
}

}  // namespace

Action decode_matrix_move(Decoder& decoder) {
  Decoder::require(decoder.take("m8n8") && decoder.take("b16") && decoder.operand_count() == 2);
  if (decoder.name() == "movmatrix") return decode_movmatrix(decoder);

  const bool loads = decoder.name() == "ldmatrix";
  if (!loads) decoder.require_architecture(90);
  const MatrixRows rows{
      loads ? "ldmatrix" : "stmatrix",
      {decoder.take_space(), matrix_row_bytes, loads ? AccessKind::read : AccessKind::write},
      decoder.address(loads ? 1 : 0),
      loads ? decoder.targets(0, types::b32) : decoder.sources(1, types::b32),
      decoder.take("trans")};
  const int doublings = decoder.take_one_of({"x1", "x2", "x4"});
  Decoder::require(doublings >= 0 && rows.matrices.size() == std::size_t{1} << doublings);
  Decoder::require(rows.request.space == Space::shared || rows.request.space == Space::generic);
  return action([=](Warp& warp, Lanes lanes) {
    if (!warp.gather(lanes, rows.instruction)) return;
    loads ? rows.load_into_registers(warp) : rows.store_from_registers(warp);
  });
}

}  // namespace cudasim
