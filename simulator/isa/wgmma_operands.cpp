#include "isa/wgmma_operands.h"

#include "isa/matrix_fragment.h"
#include "isa/pieces.h"
#include "isa/small_floats.h"

namespace cudasim {
namespace {

// Where a matrix descriptor says that each chunk is. Chunks come in blocks of 8 lines.
class MatrixLayout {
 public:
  explicit MatrixLayout(std::uint64_t descriptor)
      : start_(length_at(descriptor, 0)),
        leading_(length_at(descriptor, 16)),
        stride_(length_at(descriptor, 32)),
        first_line_(descriptor >> 49 & 7),
        width_(descriptor >> 62 ? 256 >> (descriptor >> 62) : chunk_size) {}

  // A line is a row, and has two chunks.
  Address along_k(int row, int chunk) const {
    return place(row / 8 * stride_ + row % 8 * width_ +
                 chunk * (is_swizzled() ? chunk_size : leading_));
  }

  // A line holds one k of several rows.
  Address across_rows(int k, int chunk) const {
    const std::uint32_t next_lines = is_swizzled() ? stride_ : leading_;
    const std::uint32_t next_rows = is_swizzled() ? leading_ : stride_;
    const std::uint32_t byte = chunk * chunk_size;
    return place(k / 8 * next_lines + k % 8 * width_ + byte / width_ * next_rows + byte % width_);
  }

 private:
  static std::uint32_t length_at(std::uint64_t descriptor, int bit) {
    return (descriptor >> bit & 0x3fff) * chunk_size;
  }
  bool is_swizzled() const { return width_ > chunk_size; }
  Address place(std::uint32_t offset) const {
    return swizzled(start_ + offset, width_, first_line_);
  }

  std::uint32_t start_, leading_, stride_, first_line_, width_;
};

}  // namespace

WgmmaOperand::WgmmaOperand(Type type, bool is_transposed)
    : element_bytes_(type.bits / 8),
      is_transposed_(is_transposed),
      value_of_bits_(type == "tf32" ? nullptr : value_table_of(type)) {}

void WgmmaOperand::from_shared(Warp& warp, const Request& request, std::uint64_t descriptor,
                               int first_row, int rows, Values& values) const {
  const MatrixLayout layout(descriptor);
  Pieces pieces(rows * row_bytes / chunk_size);
  const int chunks_per_line = is_transposed_ ? rows / 8 : 2;
  for (std::uint32_t i = 0; i < pieces.size(); ++i) {
    const int line = int(i / chunks_per_line), chunk = int(i % chunks_per_line);
    pieces[i].offset = i * chunk_size;
    pieces[i].address = is_transposed_ ? layout.across_rows(line, first_row / 8 + chunk)
                                       : layout.along_k(first_row + line, chunk);
  }
  char bytes[most_rows * row_bytes];
  read_pieces(warp, request, pieces, bytes);
  unpack(bytes, rows, values);
}

void WgmmaOperand::from_registers(const Warp& warp, const std::vector<Register>& fragment,
                                  Values& values) const {
  std::uint32_t words[16][row_bytes / 4];
  for (int i = 0; i < 4; ++i) {
    for (int lane = 0; lane < warp_size; ++lane) {
      words[i % 2 * 8 + lane / 4][i / 2 * 4 + lane % 4] =
          warp.get<std::uint32_t>(fragment[i], lane);
    }
  }
  unpack(reinterpret_cast<const char*>(words), 16, values);
}

void WgmmaOperand::unpack(const char* bytes, int rows, Values& values) const {
  const std::ptrdiff_t next_row = is_transposed_ ? element_bytes_ : row_bytes;
  const std::ptrdiff_t next_k = is_transposed_ ? rows * element_bytes_ : element_bytes_;
  const auto unpack_as = [&](auto bits, auto value_of) {
    for (int k = 0; k < depth(); ++k) {
      for (int row = 0; row < rows; ++row) {
        std::memcpy(&bits, bytes + row * next_row + k * next_k, sizeof bits);
        values[k][row] = value_of(bits);
      }
    }
  };
  const auto look_up = [&](std::uint32_t bits) { return value_of_bits_[bits]; };
  if (element_bytes_ == 1) return unpack_as(std::uint8_t{}, look_up);
  if (element_bytes_ == 2) return unpack_as(std::uint16_t{}, look_up);
  unpack_as(std::uint32_t{}, [](std::uint32_t bits) { return widen(SmallFloat::tf32, bits); });
}

}  // namespace cudasim
