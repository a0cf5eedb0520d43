#include "isa/matrix_fragment.h"

#include <algorithm>

#include "isa/small_floats.h"

namespace cudasim {
namespace {

float value_of_matrix_element(Type type, std::uint32_t bits) {
  if (type.family != 'f') {
    const bool is_negative = type.is_signed() && bits >> (type.bits - 1);
    return float(int(bits) - (is_negative ? 1 << type.bits : 0));
  }
  if (type.bits == 16) return widen(type == "f16" ? SmallFloat::f16 : SmallFloat::bf16, bits);
  return widen(type == "e4m3" ? SmallFloat::e4m3 : SmallFloat::e5m2, bits);
}

}  // namespace

MatrixFragment::MatrixFragment(Role role, ProductShape shape, Type element, bool is_wmma,
                               Order order)
    : type(element),
      rows(role == b ? shape.k : shape.m),
      columns(role == a ? shape.k : shape.n),
      per_register_(std::max(32 / type.bits, 1)),
      register_count_(is_wmma && type == "f16" && role != sum ? 8 : share() / per_register_) {
  // The hardware's product is 16 by 8. It makes one that is 8 by 32 as its transpose.
  const bool is_transposed = shape.m == 8 && shape.n == 32;
  const bool lines_are_rows = role == sum ? !is_transposed : role == a;
  const bool is_on_the_left = role == sum || (role == a) != is_transposed;
  const int lines = lines_are_rows ? rows : columns, length = lines_are_rows ? columns : rows;
  const int run = role == sum ? 2 : per_register_;
  const int blocks_down = is_on_the_left ? std::min(lines / 8, 2) : 1;
  const int blocks_along = length / (4 * run);

  const auto place_of = [&](int line, int along) {
    return lines_are_rows == (order == by_rows) ? line * length + along : along * lines + line;
  };
  for (int lane = 0; lane < warp_size; ++lane)
    lane_places_[lane] = place_of(lane / 4, lane % 4 * run);
  for (int index = 0; index < share(); ++index) {
    const int block = index / run, stack = block / blocks_down;
    const int down = stack / blocks_along * blocks_down + block % blocks_down;
    element_places_.push_back(place_of(8 * down, stack % blocks_along * 4 * run + index % run));
  }
}

Type MatrixFragment::register_type() const {
  return type == "f32" || type == "f64" ? type : types::b32;
}

void MatrixFragment::take_sources(Decoder& decoder, std::size_t position) {
  registers_ = decoder.sources(position, register_type());
  Decoder::require(registers_.size() == register_count_);
}

void MatrixFragment::take_targets(Decoder& decoder, std::size_t position) {
  registers_ = decoder.targets(position, register_type());
  Decoder::require(registers_.size() == register_count_);
}

const float* value_table_of(Type type) {
  static std::map<std::string_view, std::vector<float>> tables;
  std::vector<float>& table = tables[type.name];
  while (table.size() >> type.bits == 0)
    table.push_back(value_of_matrix_element(type, table.size()));
  return table.data();
}

}  // namespace cudasim
