// The simulator's stand-in for cuRAND's device API: the distributions, over the generators of
// random_engines.h. Its uniform numbers are the toolkit's, and so are its normal ones but for
// rounding. The runtime includes it too, for the host API.
#pragma once

#define CURAND_KERNEL_H_

#include <math.h>

#include "cudasim/host_math.h"
#include "cudasim/random_engines.h"
#include "curand.h"

namespace cudasim::random_numbers {

// ---- From integers to (0, 1]

CUDASIM_INTRINSIC float as_float(unsigned bits) { return float(bits) * 0x1p-32f + 0x1p-33f; }
CUDASIM_INTRINSIC float as_float(unsigned long long bits) { return as_float(unsigned(bits >> 32)); }
CUDASIM_INTRINSIC double as_double(unsigned bits) { return (bits + 1.0) * 0x1p-32; }
CUDASIM_INTRINSIC double as_double(unsigned long long bits) {
  return double(bits >> 11) * 0x1p-53 + 0x1p-54;
}

// With all 53 bits, where the generator has them to give.
template <class State>
CUDASIM_INTRINSIC double fine_uniform(State* state) {
  const unsigned long long low = curand(state), high = curand(state);
  return double(low ^ high << 21) * 0x1p-53 + 0x1p-54;
}
CUDASIM_INTRINSIC double fine_uniform(curandStateMRG32k3a* state) {
  return next_residue(state) * 2.3283065498378288e-10;  // 1 / (the modulus + 1)
}

}  // namespace cudasim::random_numbers

template <class State>
CUDASIM_INTRINSIC float curand_uniform(State* state) {
  return cudasim::random_numbers::as_float(curand(state));
}
CUDASIM_INTRINSIC float curand_uniform(curandStateMRG32k3a* state) {
  return float(cudasim::random_numbers::fine_uniform(state));
}

template <class State>
CUDASIM_INTRINSIC double curand_uniform_double(State* state) {
  return cudasim::random_numbers::as_double(curand(state));
}
CUDASIM_INTRINSIC double curand_uniform_double(curandStateXORWOW* state) {
  return cudasim::random_numbers::fine_uniform(state);
}
CUDASIM_INTRINSIC double curand_uniform_double(curandStateMRG32k3a* state) {
  return cudasim::random_numbers::fine_uniform(state);
}

// ---- Normal and log-normal numbers: in pairs, by Box and Muller's method

template <class State>
CUDASIM_INTRINSIC float2 curand_normal2(State* state) {
  const float radius = sqrtf(-2 * logf(curand_uniform(state)));
  const float angle = curand_uniform(state) * float(2 * M_PI);
  return {radius * sinf(angle), radius * cosf(angle)};
}

template <class State>
CUDASIM_INTRINSIC double2 curand_normal2_double(State* state) {
  const double radius = sqrt(-2 * log(cudasim::random_numbers::fine_uniform(state)));
  const double half_turns = 2 * cudasim::random_numbers::fine_uniform(state);
  return {radius * sinpi(half_turns), radius * cospi(half_turns)};
}

template <class State>
CUDASIM_INTRINSIC float2 curand_log_normal2(State* state, float mean, float deviation) {
  const float2 pair = curand_normal2(state);
  return {expf(mean + deviation * pair.x), expf(mean + deviation * pair.y)};
}
template <class State>
CUDASIM_INTRINSIC double2 curand_log_normal2_double(State* state, double mean, double deviation) {
  const double2 pair = curand_normal2_double(state);
  return {exp(mean + deviation * pair.x), exp(mean + deviation * pair.y)};
}

// The second of a pair is kept for the next call, if that is of the same function.
#define CUDASIM_FROM_PAIRS(real, kind, draw_pair)                                   \
  using Spare = cudasim::random_numbers::SpareNormals;                              \
  Spare& spare = state->spare;                                                      \
  spare.real##_kind = spare.real##_kind == Spare::kind ? Spare::none : Spare::kind; \
  if (spare.real##_kind == Spare::none) return spare.a_##real;                      \
  const real##2 pair = draw_pair;                                                   \
  spare.a_##real = pair.y;                                                          \
  return pair.x

template <class State>
CUDASIM_INTRINSIC float curand_normal(State* state) {
  CUDASIM_FROM_PAIRS(float, normal, curand_normal2(state));
}
template <class State>
CUDASIM_INTRINSIC double curand_normal_double(State* state) {
  CUDASIM_FROM_PAIRS(double, normal, curand_normal2_double(state));
}
template <class State>
CUDASIM_INTRINSIC float curand_log_normal(State* state, float mean, float deviation) {
  CUDASIM_FROM_PAIRS(float, log_normal, curand_log_normal2(state, mean, deviation));
}
template <class State>
CUDASIM_INTRINSIC double curand_log_normal_double(State* state, double mean, double deviation) {
  CUDASIM_FROM_PAIRS(double, log_normal, curand_log_normal2_double(state, mean, deviation));
}
#undef CUDASIM_FROM_PAIRS

// Pairing would spoil the even spread of Sobol's points, so each goes through the inverse of the
// distribution. The upper half mirrors the lower, where floats are finer.

template <class Word, bool is_scrambled>
CUDASIM_INTRINSIC float curand_normal(
    cudasim::random_numbers::SobolState<Word, is_scrambled>* state) {
  const unsigned bits = unsigned(curand(state) >> (8 * sizeof(Word) - 32));
  const bool is_upper = bits > 0x80000000;
  const float lower = normcdfinvf(cudasim::random_numbers::as_float(is_upper ? ~bits : bits));
  return is_upper ? -lower : lower;
}

template <class Word, bool is_scrambled>
CUDASIM_INTRINSIC double curand_normal_double(
    cudasim::random_numbers::SobolState<Word, is_scrambled>* state) {
  constexpr int dropped = sizeof(Word) == 8 ? 11 : 0;
  constexpr double step = sizeof(Word) == 8 ? 0x1p-53 : 0x1p-32;
  const Word bits = curand(state);
  const bool is_upper = bits > Word{1} << (8 * sizeof(Word) - 1);
  const double lower = normcdfinv((double((is_upper ? ~bits : bits) >> dropped) + 0.5) * step);
  return is_upper ? -lower : lower;
}

template <class Word, bool is_scrambled>
CUDASIM_INTRINSIC float curand_log_normal(
    cudasim::random_numbers::SobolState<Word, is_scrambled>* state, float mean, float deviation) {
  return expf(mean + deviation * curand_normal(state));
}
template <class Word, bool is_scrambled>
CUDASIM_INTRINSIC double curand_log_normal_double(
    cudasim::random_numbers::SobolState<Word, is_scrambled>* state, double mean, double deviation) {
  return exp(mean + deviation * curand_normal_double(state));
}

// ---- Poisson's counts. They have the right distribution, but are not the toolkit's own numbers.

namespace cudasim::random_numbers {

// Spends the uniform number on the counts in turn, outwards from the likeliest.
CUDASIM_INTRINSIC unsigned poisson_from(double uniform, double mean) {
  if (!(mean > 0)) return 0;
  const double mode = floor(mean);
  double above = exp(mode * log(mean) - mean - lgamma(mode + 1)), below = above * mode / mean;
  for (double distance = 0; above > 1e-20; ++distance) {
    uniform -= above;
    if (uniform <= 0) return unsigned(mode + distance);
    uniform -= below;
    if (uniform <= 0) return unsigned(mode - distance - 1);
    above *= mean / (mode + distance + 1);
    below *= (mode - distance - 1) / mean;
  }
  return unsigned(mode);
}

}  // namespace cudasim::random_numbers

template <class State>
CUDASIM_INTRINSIC unsigned curand_poisson(State* state, double mean) {
  return cudasim::random_numbers::poisson_from(curand_uniform_double(state), mean);
}

// ---- Philox's numbers, four at a time

CUDASIM_INTRINSIC float4 curand_uniform4(curandStatePhilox4_32_10* state) {
  using cudasim::random_numbers::as_float;
  const uint4 bits = curand4(state);
  return {as_float(bits.x), as_float(bits.y), as_float(bits.z), as_float(bits.w)};
}
CUDASIM_INTRINSIC double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
  using cudasim::random_numbers::fine_uniform;
  return {fine_uniform(state), fine_uniform(state)};
}
CUDASIM_INTRINSIC float4 curand_normal4(curandStatePhilox4_32_10* state) {
  const float2 first = curand_normal2(state), second = curand_normal2(state);
  return {first.x, first.y, second.x, second.y};
}
CUDASIM_INTRINSIC float4 curand_log_normal4(curandStatePhilox4_32_10* state, float mean,
                                            float deviation) {
  const float2 first = curand_log_normal2(state, mean, deviation);
  const float2 second = curand_log_normal2(state, mean, deviation);
  return {first.x, first.y, second.x, second.y};
}
CUDASIM_INTRINSIC uint4 curand_poisson4(curandStatePhilox4_32_10* state, double mean) {
  return {curand_poisson(state, mean), curand_poisson(state, mean), curand_poisson(state, mean),
          curand_poisson(state, mean)};
}
