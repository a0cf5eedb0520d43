// The characters that words are made of: Unicode's letters, numbers and the marks on letters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <vector>

#include "../../common/formats/unicode_classes.hpp"

// For the CPU, which searches the lists of ranges.
inline bool is_word_character(char32_t code) {
  using namespace ladder::unicode;
  return within(letter_edges, code) || within(number_edges, code) || within(mark_edges, code);
}

// For the GPU, where one load beats a search: a byte for every code, 1 or 0.
inline std::vector<uint8_t> word_table() {
  constexpr size_t codes = 0x110000;
  std::vector<uint8_t> table(codes);
  const auto include = [&](const auto& edges) {
    for (size_t i = 0; i < std::size(edges); i += 2) {
      std::fill(table.begin() + edges[i], table.begin() + edges[i + 1], 1);
    }
  };
  include(ladder::unicode::letter_edges);
  include(ladder::unicode::number_edges);
  include(ladder::unicode::mark_edges);
  return table;
}
