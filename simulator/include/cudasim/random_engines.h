// cuRAND's generators: their states, and the integers that they make, which are the toolkit's.
#pragma once

#include "cuda_runtime.h"

// Long jumps would be slow in an interpreter, so the machine makes them itself. Each moves a state
// on by count * 2^log2_unit numbers.
extern "C" {
__device__ void __cudasim_jump_xorwow(unsigned* words, unsigned long long count, int log2_unit);
__device__ void __cudasim_jump_mrg32k3a(unsigned* words, unsigned long long count, int log2_unit);
}

namespace cudasim::random_numbers {

// Box and Muller's method makes two numbers at a time.
struct SpareNormals {
  enum Kind : short { none, normal, log_normal };

  double a_double;
  float a_float;
  Kind double_kind, float_kind;
};

}  // namespace cudasim::random_numbers

// ---- XORWOW: Marsaglia, "Xorshift RNGs" (2003)

struct curandStateXORWOW {
  unsigned d, v[5];  // a counter, and the shift register
  cudasim::random_numbers::SpareNormals spare;
};
using curandStateXORWOW_t = curandStateXORWOW;
using curandState = curandStateXORWOW;
using curandState_t = curandStateXORWOW;

namespace cudasim::random_numbers {
constexpr unsigned xorwow_increment = 362437;
}

CUDASIM_INTRINSIC unsigned curand(curandStateXORWOW* state) {
  unsigned* v = state->v;
  const unsigned oldest = v[0] ^ v[0] >> 2, newest = v[4];
  v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = newest;
  v[4] = newest ^ newest << 4 ^ oldest ^ oldest << 1;
  state->d += cudasim::random_numbers::xorwow_increment;
  return v[4] + state->d;
}

namespace cudasim::random_numbers {

// On a copy, so that the state itself may stay in registers.
CUDASIM_INTRINSIC void jump(curandStateXORWOW* state, unsigned long long count, int log2_unit) {
  if (count == 0) return;
  unsigned* v = state->v;
  unsigned words[] = {v[0], v[1], v[2], v[3], v[4]};
  __cudasim_jump_xorwow(words, count, log2_unit);
  v[0] = words[0], v[1] = words[1], v[2] = words[2], v[3] = words[3], v[4] = words[4];
}

}  // namespace cudasim::random_numbers

CUDASIM_INTRINSIC void skipahead(unsigned long long count, curandStateXORWOW* state) {
  cudasim::random_numbers::jump(state, count, 0);
  state->d += cudasim::random_numbers::xorwow_increment * unsigned(count);
}
CUDASIM_INTRINSIC void skipahead_sequence(unsigned long long count, curandStateXORWOW* state) {
  cudasim::random_numbers::jump(state, count, 67);
}

// The seed's halves are salted, and mixed into Marsaglia's starting values.
CUDASIM_INTRINSIC void curand_init(unsigned long long seed, unsigned long long subsequence,
                                   unsigned long long offset, curandStateXORWOW* state) {
  const unsigned low = (unsigned(seed) ^ 0xaad26b49) * 1099087573u;
  const unsigned high = (unsigned(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
  *state = {6615241 + low + high,
            {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
            {}};
  skipahead_sequence(subsequence, state);
  skipahead(offset, state);
}

// ---- MRG32k3a: L'Ecuyer, "Good parameters and implementations for combined multiple recursive
// random number generators" (1999)

struct curandStateMRG32k3a {
  unsigned words[6];  // the last three values of each recurrence, oldest first
  cudasim::random_numbers::SpareNormals spare;
};
using curandStateMRG32k3a_t = curandStateMRG32k3a;

namespace cudasim::random_numbers {

constexpr long long mrg_first_modulus = 4294967087, mrg_second_modulus = 4294944443;

// From 1 to the first modulus.
CUDASIM_INTRINSIC unsigned next_residue(curandStateMRG32k3a* state) {
  unsigned* w = state->words;
  const long long first =
      (1403580ll * w[1] + 810728 * (mrg_first_modulus - w[0])) % mrg_first_modulus;
  const long long second =
      (527612ll * w[5] + 1370589 * (mrg_second_modulus - w[3])) % mrg_second_modulus;
  w[0] = w[1], w[1] = w[2], w[2] = unsigned(first);
  w[3] = w[4], w[4] = w[5], w[5] = unsigned(second);
  return unsigned(first > second ? first - second : first - second + mrg_first_modulus);
}

}  // namespace cudasim::random_numbers

// Stretched to fill 32 bits.
CUDASIM_INTRINSIC unsigned curand(curandStateMRG32k3a* state) {
  return unsigned(cudasim::random_numbers::next_residue(state) * 1.000000048662);
}
CUDASIM_INTRINSIC void skipahead(unsigned long long count, curandStateMRG32k3a* state) {
  __cudasim_jump_mrg32k3a(state->words, count, 0);
}
CUDASIM_INTRINSIC void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a* state) {
  __cudasim_jump_mrg32k3a(state->words, count, 76);
}
CUDASIM_INTRINSIC void skipahead_sequence(unsigned long long count, curandStateMRG32k3a* state) {
  __cudasim_jump_mrg32k3a(state->words, count, 127);
}

CUDASIM_INTRINSIC void curand_init(unsigned long long seed, unsigned long long subsequence,
                                   unsigned long long offset, curandStateMRG32k3a* state) {
  using namespace cudasim::random_numbers;
  const long long low = seed ? unsigned(seed) ^ 0x55555555 : 1;
  const long long high = seed ? unsigned(seed >> 32) ^ 0xaaaaaaaa : 1;
  for (int i = 0; i < 6; ++i) {
    state->words[i] =
        unsigned(12345 * (i % 2 ? high : low) % (i < 3 ? mrg_first_modulus : mrg_second_modulus));
  }
  state->spare = {};
  skipahead_subsequence(subsequence, state);
  skipahead(offset, state);
}

// ---- Philox: Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011)

// It has no history: each group of four numbers is its own position, encrypted by the seed.
struct curandStatePhilox4_32_10 {
  uint4 numbers;
  unsigned long long seed, subsequence, group, next;
  cudasim::random_numbers::SpareNormals spare;
};
using curandStatePhilox4_32_10_t = curandStatePhilox4_32_10;

namespace cudasim::random_numbers {

CUDASIM_INTRINSIC void fill_group(curandStatePhilox4_32_10* state) {
  unsigned a = unsigned(state->group), b = unsigned(state->group >> 32);
  unsigned c = unsigned(state->subsequence), d = unsigned(state->subsequence >> 32);
  unsigned key_low = unsigned(state->seed), key_high = unsigned(state->seed >> 32);
  for (int round = 0; round < 10; ++round) {
    const unsigned long long first = 0xd2511f53ull * a, second = 0xcd9e8d57ull * c;
    a = unsigned(second >> 32) ^ b ^ key_low;
    b = unsigned(second);
    c = unsigned(first >> 32) ^ d ^ key_high;
    d = unsigned(first);
    key_low += 0x9e3779b9;
    key_high += 0xbb67ae85;
  }
  state->numbers = {a, b, c, d};
}

}  // namespace cudasim::random_numbers

CUDASIM_INTRINSIC void skipahead(unsigned long long count, curandStatePhilox4_32_10* state) {
  const unsigned long long place = state->next + count % 4;
  const unsigned long long group = state->group + count / 4 + place / 4;
  state->subsequence += group < state->group;  // the two are one 128-bit counter
  state->group = group;
  state->next = place % 4;
  cudasim::random_numbers::fill_group(state);
}

CUDASIM_INTRINSIC void skipahead_sequence(unsigned long long count,
                                          curandStatePhilox4_32_10* state) {
  state->subsequence += count;
  cudasim::random_numbers::fill_group(state);
}

CUDASIM_INTRINSIC void curand_init(unsigned long long seed, unsigned long long subsequence,
                                   unsigned long long offset, curandStatePhilox4_32_10* state) {
  *state = {{}, seed, subsequence, 0, 0, {}};
  skipahead(offset, state);
}

CUDASIM_INTRINSIC unsigned curand(curandStatePhilox4_32_10* state) {
  const uint4 four = state->numbers;
  const unsigned long long next = state->next++;
  if (next == 3) skipahead(0, state);
  return next == 0 ? four.x : next == 1 ? four.y : next == 2 ? four.z : four.w;
}

// Braces evaluate from left to right.
CUDASIM_INTRINSIC uint4 curand4(curandStatePhilox4_32_10* state) {
  return {curand(state), curand(state), curand(state), curand(state)};
}

// ---- Sobol's points, in Gray code order: Antonov and Saleev (1979)

namespace cudasim::random_numbers {

template <class Word, bool is_scrambled>
struct SobolState {
  Word index, point, scramble;
  Word directions[8 * sizeof(Word)];
};

}  // namespace cudasim::random_numbers

using curandStateSobol32 = cudasim::random_numbers::SobolState<unsigned, false>;
using curandStateSobol64 = cudasim::random_numbers::SobolState<unsigned long long, false>;
using curandStateScrambledSobol32 = cudasim::random_numbers::SobolState<unsigned, true>;
using curandStateScrambledSobol64 = cudasim::random_numbers::SobolState<unsigned long long, true>;
using curandStateSobol32_t = curandStateSobol32;
using curandStateSobol64_t = curandStateSobol64;
using curandStateScrambledSobol32_t = curandStateScrambledSobol32;
using curandStateScrambledSobol64_t = curandStateScrambledSobol64;

template <class Word, bool is_scrambled>
CUDASIM_INTRINSIC void skipahead(unsigned long long count,
                                 cudasim::random_numbers::SobolState<Word, is_scrambled>* state) {
  state->index += Word(count);
  Word point = state->scramble;
  for (Word gray = state->index ^ state->index >> 1; gray; gray &= gray - 1) {
    point ^= state->directions[__builtin_ctzll(gray)];
  }
  state->point = point;
}

template <class Word, bool is_scrambled>
CUDASIM_INTRINSIC void curand_init(const Word* directions, unsigned long long scramble,
                                   unsigned long long offset,
                                   cudasim::random_numbers::SobolState<Word, is_scrambled>* state) {
  for (unsigned bit = 0; bit < 8 * sizeof(Word); ++bit) state->directions[bit] = directions[bit];
  state->index = 0;
  state->scramble = Word(scramble);
  skipahead(offset, state);
}

template <class Word>
CUDASIM_INTRINSIC void curand_init(const Word* directions, unsigned long long offset,
                                   cudasim::random_numbers::SobolState<Word, false>* state) {
  curand_init(directions, 0, offset, state);
}

template <class Word, bool is_scrambled>
CUDASIM_INTRINSIC Word curand(cudasim::random_numbers::SobolState<Word, is_scrambled>* state) {
  const Word point = state->point, index = ++state->index;
  state->point ^= state->directions[index ? __builtin_ctzll(index) : 8 * sizeof(Word) - 1];
  return point;
}
