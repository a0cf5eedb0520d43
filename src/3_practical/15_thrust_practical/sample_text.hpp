// Made-up prose for when there is no file to read.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <vector>

#include "../../common/formats/plain_text.hpp"
#include "../../common/random.hpp"

// Word frequencies follow Zipf's law, as in real languages: the word of rank r turns up about 1/r
// as often as the first, and common words are short.
inline std::vector<uint8_t> sample_text(size_t bytes, uint64_t seed) {
  constexpr double vocabulary = 100000;
  const char* const syllables[] = {"a",  "ne", "to", "mi", "ka",  "su",  "ro",  "li",
                                   "da", "ve", "po", "en", "shi", "gor", "bel", "t\xc3\xa9"};
  const char* const endings[] = {", ", ". ", ".\n", "?\r\n", "\xe2\x80\x94" /* a long dash */};

  ladder::Random random(seed);
  std::string text;
  while (text.size() < bytes) {
    const size_t start = text.size();
    auto rank = static_cast<size_t>(std::pow(vocabulary, random.real(0, 1)));
    for (; rank > 0; rank /= std::size(syllables)) text += syllables[rank % std::size(syllables)];
    if (random.integer(0, 9) == 0) text[start] += 'A' - 'a';
    const auto ending = static_cast<size_t>(random.integer(0, 29));
    text += ending < std::size(endings) ? endings[ending] : " ";
  }
  // The end may cut a character in two, and then spaces stand in for it.
  size_t end = bytes;
  while (ladder::continues_character(text[end])) --end;
  text.resize(end);
  text.resize(bytes, ' ');
  return {text.begin(), text.end()};
}
