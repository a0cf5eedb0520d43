// The long jumps of cuRAND's generators. Each step of one is a linear map, so a jump is a product
// of powers of its matrix, which are worked out by squaring when they are first needed.

#include <algorithm>

#include "cudasim/random_engines.h"
#include "isa/decoder.h"

namespace cudasim {
namespace {

// Over bits: column i is what becomes of a state that has only bit i.
struct XorwowMap {
  using State = std::array<unsigned, 5>;
  std::array<State, 160> columns;

  static XorwowMap one_step() {
    XorwowMap map;
    for (int bit = 0; bit < 160; ++bit) {
      curandStateXORWOW state{};
      state.v[bit / 32] = 1u << bit % 32;
      curand(&state);
      std::copy_n(state.v, 5, map.columns[bit].begin());
    }
    return map;
  }

  State operator()(const State& state) const {
    State result{};
    for (int word = 0; word < 5; ++word) {
      for (const int bit : each(state[word])) {
        for (int i = 0; i < 5; ++i) result[i] ^= columns[32 * word + bit][i];
      }
    }
    return result;
  }
};

// Two maps of three words side by side, each with its own modulus.
struct MrgMap {
  using State = std::array<unsigned, 6>;
  std::array<State, 3> columns;

  static MrgMap one_step() {
    MrgMap map;
    for (int column = 0; column < 3; ++column) {
      curandStateMRG32k3a state{};
      state.words[column] = state.words[3 + column] = 1;
      curand(&state);
      std::copy_n(state.words, 6, map.columns[column].begin());
    }
    return map;
  }

  State operator()(const State& state) const {
    State result{};
    for (int i = 0; i < 6; ++i) {
      const std::uint64_t modulus =
          i < 3 ? random_numbers::mrg_first_modulus : random_numbers::mrg_second_modulus;
      for (int column = 0; column < 3; ++column) {
        result[i] =
            (result[i] + std::uint64_t{columns[column][i]} * state[i / 3 * 3 + column]) % modulus;
      }
    }
    return result;
  }
};

template <class Map>
void jump_by_powers(unsigned* words, std::uint64_t count, int log2_unit) {
  static const std::vector<Map> powers = [] {
    std::vector<Map> all{Map::one_step()};
    while (all.size() < 127 + 64) {
      Map square = all.back();
      for (auto& column : square.columns) column = all.back()(column);
      all.push_back(square);
    }
    return all;
  }();
  typename Map::State state;
  std::copy_n(words, state.size(), state.begin());
  for (; count; count &= count - 1) state = powers.at(log2_unit + __builtin_ctzll(count))(state);
  std::copy(state.begin(), state.end(), words);
}

}  // namespace

Action serve_random(std::string_view name, const Call& call) {
  const bool is_xorwow = name == "__cudasim_jump_xorwow";
  if (!is_xorwow && name != "__cudasim_jump_mrg32k3a") return nullptr;
  Decoder::require(call.arguments.size() == 3);
  const auto jump = is_xorwow ? __cudasim_jump_xorwow : __cudasim_jump_mrg32k3a;
  const int word_count = is_xorwow ? 5 : 6;

  return action([=](Warp& warp, Lanes lanes) {
    const auto addresses_of = [&](int word) {
      Addresses addresses{};
      for (const int lane : each(lanes))
        addresses[lane] = warp.get<Address>(call.arguments[0], lane) + 4 * Address(word);
      return addresses;
    };
    Row rows[6] = {};
    for (int i = 0; i < word_count; ++i)
      load(warp, lanes, {Space::generic, 4, AccessKind::read}, addresses_of(i), &rows[i]);
    for (const int lane : each(lanes)) {
      unsigned words[6];
      for (int i = 0; i < 6; ++i) words[i] = rows[i][lane];
      jump(words, warp.get<std::uint64_t>(call.arguments[1], lane),
           warp.get<int>(call.arguments[2], lane));
      for (int i = 0; i < 6; ++i) rows[i][lane] = words[i];
    }
    for (int i = 0; i < word_count; ++i)
      store(warp, lanes, {Space::generic, 4, AccessKind::write}, addresses_of(i), &rows[i]);
  });
}

}  // namespace cudasim

void __cudasim_jump_xorwow(unsigned* words, unsigned long long count, int log2_unit) {
  cudasim::jump_by_powers<cudasim::XorwowMap>(words, count, log2_unit);
}
void __cudasim_jump_mrg32k3a(unsigned* words, unsigned long long count, int log2_unit) {
  cudasim::jump_by_powers<cudasim::MrgMap>(words, count, log2_unit);
}
