// Which lane holds which element of a matrix, and in which register.
#pragma once

#include "isa/matrix.h"

namespace cudasim {

// A matrix is dealt out in blocks of 8 lines. Four lanes share a line, and each takes a run of
// elements from it. The numbers are those of an H100.
class MatrixFragment {
 public:
  enum Role { a, b, sum };
  enum Order { by_rows, by_columns };  // how the places of elements are counted

  // With `is_wmma`, an operand of halves has eight registers, which repeat.
  MatrixFragment(Role role, ProductShape shape, Type element, bool is_wmma, Order order = by_rows);

  void take_sources(Decoder& decoder, std::size_t position);
  void take_targets(Decoder& decoder, std::size_t position);

  int share() const { return rows * columns / warp_size; }
  int place(int lane, int element) const { return lane_places_[lane] + element_places_[element]; }

  // Calls visit(place, bits) for each element.
  template <class Visit>
  void read(const Warp& warp, Visit visit) const {
    for (int element = 0; element < share(); ++element) {
      const Row* words = warp.rows(registers_[element / per_register_]);
      const int shift = element % per_register_ * type.bits, first = element_places_[element];
      if (type.bits == 64) {
        for (int lane = 0; lane < warp_size; ++lane) {
          visit(first + lane_places_[lane], value_in<std::uint64_t>(words, lane));
        }
        continue;
      }
      const std::uint32_t mask = ~0u >> (32 - type.bits);
      for (int lane = 0; lane < warp_size; ++lane) {
        visit(first + lane_places_[lane], (*words)[lane] >> shift & mask);
      }
    }
  }

  // Sets each element to bits_at(place).
  template <class BitsAt>
  void write(Warp& warp, BitsAt bits_at) const {
    for (std::size_t index = 0; index < registers_.size(); ++index) {
      Row words[2] = {};
      for (int part = 0; part < per_register_; ++part) {
        const int first = element_places_[(index * per_register_ + part) % share()];
        const int shift = part * type.bits;
        for (int lane = 0; lane < warp_size; ++lane) {
          const std::uint64_t bits = bits_at(first + lane_places_[lane]);
          words[0][lane] |= std::uint32_t(bits) << shift;
          words[1][lane] = std::uint32_t(bits >> 32);
        }
      }
      warp.write_rows(registers_[index], all_lanes, words, type.bits == 64, false);
    }
  }

  const Type type;
  const int rows, columns;

 private:
  Type register_type() const;

  int per_register_;
  std::size_t register_count_;
  std::array<int, warp_size> lane_places_{};
  std::vector<int> element_places_;
  std::vector<Register> registers_;
};

// The value of every pattern of bits, for a type of at most 16.
const float* value_table_of(Type type);

}  // namespace cudasim
