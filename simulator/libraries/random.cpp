// cuRAND's host API, over the generators of its device API. The numbers come in the order that its
// manual gives.

#include "curand_kernel.h"
#include "libraries/handles.h"
#include "libraries/sobol.h"
#include "libraries/work.h"

namespace cudasim::random_numbers {
namespace {

// The states of subsequences that take turns. Each is seeded when its first turn comes.
template <class State>
using Subsequences = std::vector<std::optional<State>>;

struct Seeded {
  unsigned long long seed = 0, offset = 0;
  std::tuple<Subsequences<curandStateXORWOW>, Subsequences<curandStateMRG32k3a>> states;
};

struct Generator {
  curandRngType_t type;
  bool is_on_host;
  cudaStream_t stream = nullptr;
  unsigned long long seed = 0, position = 0;
  unsigned dimensions = 1;
  bool has_legacy_order = false;
  std::shared_ptr<Seeded> seeded = nullptr;  // made again after any change of the above

  bool is_quasi() const { return type >= CURAND_RNG_QUASI_DEFAULT; }
  bool is_wide() const { return type >= CURAND_RNG_QUASI_SOBOL64; }
  bool is_scrambled() const {
    return type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL32 || type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL64;
  }
  bool is_philox() const { return type == CURAND_RNG_PSEUDO_PHILOX4_32_10; }
};

using Generators = LibraryHandles<Generator>;

enum class Distribution { bits, uniform, normal, log_normal, poisson };

// What one call asks for.
template <class T>
struct Order {
  Distribution distribution;
  T* out;
  std::size_t count;
  double mean = 0, deviation = 1;

  bool comes_in_pairs() const {
    return distribution == Distribution::normal || distribution == Distribution::log_normal;
  }

  template <class State>
  T draw(State* state) const {
    constexpr bool is_float = std::is_same_v<T, float>;
    if constexpr (std::is_integral_v<T>) {
      return distribution == Distribution::bits ? T(curand(state)) : curand_poisson(state, mean);
    } else if (distribution == Distribution::uniform) {
      return is_float ? curand_uniform(state) : T(curand_uniform_double(state));
    } else {
      const T normal = T(mean) + T(deviation) * (is_float ? curand_normal(state)
                                                          : T(curand_normal_double(state)));
      return distribution == Distribution::normal ? normal : std::exp(normal);
    }
  }
};

// Number n, or pair n, is the next of subsequence n % count.
template <class State, class T>
void take_turns(const Generator& generator, std::size_t count, const Order<T>& order) {
  Seeded& seeded = *generator.seeded;
  auto& states = std::get<Subsequences<State>>(seeded.states);
  states.resize(count);
  for (std::size_t i = 0; i < order.count; ++i) {
    const std::size_t turn = (generator.position + (i >> order.comes_in_pairs())) % count;
    std::optional<State>& state = states[turn];
    if (!state)
      curand_init(seeded.seed, turn, seeded.offset / count + (turn < seeded.offset % count),
                  &state.emplace());
    order.out[i] = order.draw(&*state);
  }
}

// Group n of four numbers comes from subsequence n % 65536.
template <class T>
void fill_from_philox(const Generator& generator, const Order<T>& order) {
  constexpr unsigned subsequences = 65536, in_a_group = 4,
                     words_in_a_group = in_a_group * sizeof(T) / 4;
  curandStatePhilox4_32_10 state{};
  const unsigned long long first = generator.position, end = first + order.count;
  for (unsigned long long place = first - first % in_a_group; place != end; ++place) {
    const unsigned long long group = place / in_a_group;
    if (place % in_a_group == 0)
      curand_init(generator.seed, group % subsequences, group / subsequences * words_in_a_group,
                  &state);
    const bool is_fine = std::is_same_v<T, double> && order.distribution == Distribution::uniform;
    const T number = is_fine ? T(fine_uniform(&state)) : order.draw(&state);
    if (place >= first) order.out[place - first] = number;
  }
}

template <class Word>
void narrow_directions(const SobolDimension& dimension, Word* directions) {
  constexpr int bits = 8 * sizeof(Word);
  for (int i = 0; i < bits; ++i) directions[i] = Word(dimension.directions[i] >> (64 - bits));
}

// All the points' first coordinates, then all their second ones.
template <class Word, class T>
void fill_from_sobol(const Generator& generator, const Order<T>& order) {
  const std::size_t points = order.count / generator.dimensions;
  for (unsigned axis = 0; axis < generator.dimensions; ++axis) {
    const SobolDimension dimension = sobol_dimension(axis, generator.is_scrambled());
    Word directions[8 * sizeof(Word)];
    narrow_directions(dimension, directions);
    SobolState<Word, true> state;
    curand_init(directions, dimension.scramble >> (64 - 8 * sizeof(Word)), generator.position,
                &state);
    for (std::size_t i = 0; i < points; ++i) order.out[axis * points + i] = order.draw(&state);
  }
}

template <class T>
void fill(const Generator& generator, const Order<T>& order) {
  if (generator.is_wide()) return fill_from_sobol<unsigned long long>(generator, order);
  if (generator.is_quasi()) return fill_from_sobol<unsigned>(generator, order);
  if (generator.is_philox()) return fill_from_philox(generator, order);
  if (generator.type != CURAND_RNG_PSEUDO_MRG32K3A)
    return take_turns<curandStateXORWOW>(generator, 4096, order);
  take_turns<curandStateMRG32k3a>(generator, generator.has_legacy_order ? 4096 : 81920, order);
}

template <class T>
curandStatus_t generate(const char* call, curandGenerator_t handle, const Order<T>& order) {
  const auto generator = Generators::find(handle);
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  if (order.distribution == Distribution::bits && generator->is_wide() != (sizeof(T) == 8))
    return CURAND_STATUS_TYPE_ERROR;
  const unsigned in_a_step = generator->is_quasi() ? generator->dimensions
                             : order.comes_in_pairs() && !generator->is_philox() ? 2
                                                                                 : 1;
  if (order.count % in_a_step != 0) return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
  if (!generator->seeded)
    generator->seeded = std::make_shared<Seeded>(Seeded{generator->seed, generator->position, {}});

  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the generator moves on
  Generator before = *generator;
  generator->position += order.count / in_a_step;
  const Strided out{"outputPtr", order.out, sizeof(T) == 8 ? CUDA_R_64I : CUDA_R_32I,
                    long(order.count)};
  if (before.is_on_host) {
    if (!order.out || !host_can_reach(out)) return CURAND_STATUS_LAUNCH_FAILURE;
    const Machine::Lock lock(machine());
    fill(before, order);
    return CURAND_STATUS_SUCCESS;
  }
  const bool is_submitted = submit_library_work(before.stream, call, [=](LibraryWork& work) {
    work.touch(out, Transfer::write);
    fill(before, order);
  });
  return is_submitted ? CURAND_STATUS_SUCCESS : CURAND_STATUS_PREEXISTING_FAILURE;
}

curandStatus_t create(curandGenerator_t* generator, curandRngType_t type, bool is_on_host) {
  if (type == CURAND_RNG_PSEUDO_MTGP32 || type == CURAND_RNG_PSEUDO_MT19937) {
    api_call([]() -> cudaError_t { unsupported("cuRAND's Mersenne Twisters"); });
  }
  if (type == CURAND_RNG_TEST) return CURAND_STATUS_TYPE_ERROR;
  return Generators::create(generator, {type, is_on_host}) ? CURAND_STATUS_SUCCESS
                                                           : CURAND_STATUS_INITIALIZATION_FAILED;
}

curandStatus_t reseed_after(curandGenerator_t handle,
                            const std::function<curandStatus_t(Generator&)>& change) {
  const auto generator = Generators::find(handle);
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  const curandStatus_t status = change(*generator);
  if (status == CURAND_STATUS_SUCCESS) generator->seeded = nullptr;
  return status;
}

// What curandGetDirectionVectors and curandGetScrambleConstants point to. A part of the Machine.
template <class Word, bool is_scrambled>
struct SobolTable {
  Word directions[most_sobol_dimensions][8 * sizeof(Word)], scrambles[most_sobol_dimensions];

  SobolTable() {
    for (unsigned i = 0; i < most_sobol_dimensions; ++i) {
      const SobolDimension dimension = sobol_dimension(i, is_scrambled);
      narrow_directions(dimension, directions[i]);
      scrambles[i] = Word(dimension.scramble >> (64 - 8 * sizeof(Word)));
    }
  }

  static SobolTable& get() {
    const Machine::Lock lock(machine());
    return machine().part<SobolTable>();
  }
};

template <class Word, class Vectors>
curandStatus_t give_directions(Vectors** vectors, int set, curandDirectionVectorSet_t plain) {
  if (!vectors || (set != plain && set != plain + 1)) return CURAND_STATUS_OUT_OF_RANGE;
  *vectors = set == plain ? SobolTable<Word, false>::get().directions
                          : SobolTable<Word, true>::get().directions;
  return CURAND_STATUS_SUCCESS;
}

template <class Word>
curandStatus_t give_scrambles(Word** constants) {
  if (!constants) return CURAND_STATUS_OUT_OF_RANGE;
  *constants = SobolTable<Word, true>::get().scrambles;
  return CURAND_STATUS_SUCCESS;
}

}  // namespace
}  // namespace cudasim::random_numbers

namespace rng = cudasim::random_numbers;

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  return rng::create(generator, type, false);
}
curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return rng::create(generator, type, true);
}
curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  return rng::Generators::destroy(generator) ? CURAND_STATUS_SUCCESS
                                             : CURAND_STATUS_NOT_INITIALIZED;
}
curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  return rng::Generators::set(generator, &rng::Generator::stream, stream)
             ? CURAND_STATUS_SUCCESS
             : CURAND_STATUS_NOT_INITIALIZED;
}
curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return rng::reseed_after(generator, [](rng::Generator&) { return CURAND_STATUS_SUCCESS; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t handle,
                                                  unsigned long long seed) {
  return rng::reseed_after(handle, [&](rng::Generator& generator) {
    if (generator.is_quasi()) return CURAND_STATUS_TYPE_ERROR;
    generator.seed = seed;
    return CURAND_STATUS_SUCCESS;
  });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t handle, unsigned long long offset) {
  return rng::reseed_after(handle, [&](rng::Generator& generator) {
    generator.position = offset;
    return CURAND_STATUS_SUCCESS;
  });
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t handle, curandOrdering_t ordering) {
  if (ordering == CURAND_ORDERING_PSEUDO_SEEDED) {
    cudasim::api_call(
        []() -> cudaError_t { cudasim::unsupported("CURAND_ORDERING_PSEUDO_SEEDED"); });
  }
  return rng::reseed_after(handle, [&](rng::Generator& generator) {
    if (generator.is_quasi() != (ordering == CURAND_ORDERING_QUASI_DEFAULT))
      return CURAND_STATUS_OUT_OF_RANGE;
    generator.has_legacy_order = ordering == CURAND_ORDERING_PSEUDO_LEGACY;
    return CURAND_STATUS_SUCCESS;
  });
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t handle,
                                                       unsigned dimensions) {
  return rng::reseed_after(handle, [&](rng::Generator& generator) {
    if (!generator.is_quasi()) return CURAND_STATUS_TYPE_ERROR;
    if (dimensions < 1 || dimensions > cudasim::most_sobol_dimensions)
      return CURAND_STATUS_OUT_OF_RANGE;
    generator.dimensions = dimensions;
    return CURAND_STATUS_SUCCESS;
  });
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* out, size_t count) {
  return rng::generate<unsigned>(__func__, generator, {rng::Distribution::bits, out, count});
}
curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* out,
                                      size_t count) {
  return rng::generate<unsigned long long>(__func__, generator,
                                           {rng::Distribution::bits, out, count});
}
curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* out, size_t count) {
  return rng::generate<float>(__func__, generator, {rng::Distribution::uniform, out, count});
}
curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* out, size_t count) {
  return rng::generate<double>(__func__, generator, {rng::Distribution::uniform, out, count});
}
curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* out, size_t count,
                                    float mean, float deviation) {
  return rng::generate<float>(__func__, generator,
                              {rng::Distribution::normal, out, count, mean, deviation});
}
curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* out, size_t count,
                                          double mean, double deviation) {
  return rng::generate<double>(__func__, generator,
                               {rng::Distribution::normal, out, count, mean, deviation});
}
curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* out, size_t count,
                                       float mean, float deviation) {
  return rng::generate<float>(__func__, generator,
                              {rng::Distribution::log_normal, out, count, mean, deviation});
}
curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* out, size_t count,
                                             double mean, double deviation) {
  return rng::generate<double>(__func__, generator,
                               {rng::Distribution::log_normal, out, count, mean, deviation});
}
curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* out, size_t count,
                                     double mean) {
  if (!(mean > 0 && mean <= 400000)) return CURAND_STATUS_OUT_OF_RANGE;
  return rng::generate<unsigned>(__func__, generator,
                                 {rng::Distribution::poisson, out, count, mean});
}

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t** vectors,
                                           curandDirectionVectorSet_t set) {
  return rng::give_directions<unsigned>(vectors, set, CURAND_DIRECTION_VECTORS_32_JOEKUO6);
}
curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t** vectors,
                                           curandDirectionVectorSet_t set) {
  return rng::give_directions<unsigned long long>(vectors, set,
                                                  CURAND_DIRECTION_VECTORS_64_JOEKUO6);
}
curandStatus_t curandGetScrambleConstants32(unsigned** constants) {
  return rng::give_scrambles(constants);
}
curandStatus_t curandGetScrambleConstants64(unsigned long long** constants) {
  return rng::give_scrambles(constants);
}
