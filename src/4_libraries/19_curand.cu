// Lesson 19: cuRAND
//
// A generator makes each number from the one before, and a GPU has a hundred thousand threads. How
// does each get numbers of its own, and how would you know if they were bad?
//
// Build: nvcc -O3 -arch=native 19_curand.cu -lcurand -o curand

#include <curand_kernel.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "../common/curand.cuh"
#include "../common/lesson.cuh"
#include "19_curand/statistics.hpp"

using ladder::ceil_div;
using ladder::CurandGenerator;
using ladder::DeviceBuffer;
using ladder::format;
using Philox = curandStatePhilox4_32_10_t;
using Xorwow = curandStateXORWOW_t;

constexpr int block_threads = 256;
constexpr uint64_t seed = 0x1234'5678'9abc'def0;

__device__ size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ size_t thread_count() { return size_t{gridDim.x} * blockDim.x; }

// ---- Seeds, subsequences and offsets: the address of a random number ----------------------------

// One seed for the experiment, and one subsequence for each thread.
template <class State>
__global__ void draw_bits(unsigned* out, int draws, uint64_t offset) {
  State state;
  curand_init(seed, /*subsequence=*/thread_index(), offset, &state);
  for (int draw = 0; draw < draws; ++draw) {
    out[draw * thread_count() + thread_index()] = curand(&state);
  }
}

// Philox has no chain to follow. It scrambles the address itself, with the seed as the key, into
// four numbers (Salmon and others, 2011).
unsigned philox_on_cpu(uint64_t subsequence, uint64_t position) {
  const auto low = [](uint64_t bits) { return static_cast<uint32_t>(bits); };
  const auto high = [](uint64_t bits) { return static_cast<uint32_t>(bits >> 32); };
  std::array<uint32_t, 4> words{low(position / 4), high(position / 4), low(subsequence),
                                high(subsequence)};
  for (uint32_t round = 0; round < 10; ++round) {
    const uint32_t key_low = low(seed) + round * 0x9e3779b9;
    const uint32_t key_high = high(seed) + round * 0xbb67ae85;
    const uint64_t first = uint64_t{0xd2511f53} * words[0],
                   second = uint64_t{0xcd9e8d57} * words[2];
    words = {high(second) ^ words[1] ^ key_low, low(second), high(first) ^ words[3] ^ key_high,
             low(first)};
  }
  return words[position % 4];
}

void check_addresses(ladder::Lesson& lesson) {
  constexpr int draws = 10, skipped = 7;
  DeviceBuffer<unsigned> out(draws * block_threads);

  for (const uint64_t offset : {uint64_t{0}, uint64_t{1'000'000'000'003}}) {
    std::vector<unsigned> expected;
    for (size_t i = 0; i < out.size(); ++i) {
      expected.push_back(philox_on_cpu(i % block_threads, offset + i / block_threads));
    }
    draw_bits<Philox><<<1, block_threads>>>(out.data(), draws, offset);
    lesson.check("Philox from offset " + std::to_string(offset) + " matches its definition",
                 ladder::compare(out.download(), expected));
  }

  draw_bits<Xorwow><<<1, block_threads>>>(out.data(), draws, 0);
  const std::vector<unsigned> all = out.download(),
                              tail(all.begin() + skipped * block_threads, all.end());
  DeviceBuffer<unsigned> later(tail.size());
  draw_bits<Xorwow><<<block_threads / 32, 32>>>(later.data(), draws - skipped, skipped);
  lesson.check("XORWOW resumes at an offset, in blocks of another size",
               ladder::compare(later.download(), tail));
}

// ---- The host API: a generator fills a buffer ---------------------------------------------------

CurandGenerator seeded_generator(curandRngType_t type, uint64_t its_seed = seed) {
  CurandGenerator generator;
  CURAND_CHECK(curandCreateGenerator(generator.receive(), type));
  CURAND_CHECK(curandSetPseudoRandomGeneratorSeed(generator, its_seed));
  return generator;
}

void check_host_api(ladder::Lesson& lesson) {
  constexpr size_t count = 1 << 14;
  const auto bits_from = [](uint64_t its_seed) {
    DeviceBuffer<unsigned> out(count);
    const CurandGenerator generator = seeded_generator(CURAND_RNG_PSEUDO_XORWOW, its_seed);
    CURAND_CHECK(curandGenerate(generator, out.data(), count));
    return out.download();
  };

  std::vector<unsigned> expected(count);
  CurandGenerator on_cpu;
  CURAND_CHECK(curandCreateGeneratorHost(on_cpu.receive(), CURAND_RNG_PSEUDO_XORWOW));
  CURAND_CHECK(curandSetPseudoRandomGeneratorSeed(on_cpu, seed));
  CURAND_CHECK(curandGenerate(on_cpu, expected.data(), count));
  lesson.check("one seed gives the same numbers on the GPU and the CPU",
               ladder::compare(bits_from(seed), expected));
  lesson.check("the next seed gives others", bits_from(seed + 1) != expected);
}

// ---- The device API: each thread carries a state ------------------------------------------------

template <class State>
__device__ void fill_from(State& state, float* out, size_t n) {
  for (size_t i = thread_index(); i < n; i += thread_count()) out[i] = curand_uniform(&state);
}

// Philox starts by setting a counter. XORWOW must jump 2^67 numbers ahead for each subsequence,
// which takes products of bit matrices.
template <class State>
__global__ void seed_and_fill(float* out, size_t n) {
  State state;
  curand_init(seed, thread_index(), 0, &state);
  fill_from(state, out, n);
}

// So XORWOW is seeded once, and its states are kept between launches.
__global__ void seed_states(Xorwow* states) {
  Xorwow state{};
  curand_init(seed, thread_index(), 0, &state);
  states[thread_index()] = state;
}

__global__ void fill_from_saved(Xorwow* states, float* out, size_t n) {
  Xorwow state = states[thread_index()];  // draw from registers, not from global memory
  fill_from(state, out, n);
  states[thread_index()] = state;  // or the next launch would repeat these numbers
}

// Philox makes four numbers at a time, and is fastest when all four are taken together.
__global__ void fill_by_fours(float* out, size_t n) {
  Philox state;
  curand_init(seed, thread_index(), 0, &state);
  for (size_t i = 4 * thread_index(); i < n; i += 4 * thread_count()) {
    const float4 four = curand_uniform4(&state);
    if (i + 4 <= n) {
      reinterpret_cast<float4*>(out)[i / 4] = four;
    } else {
      out[i] = four.x;
      if (i + 1 < n) out[i + 1] = four.y;
      if (i + 2 < n) out[i + 2] = four.z;
    }
  }
}

void compare_generators(ladder::Lesson& lesson, const ladder::Shape& shape) {
  constexpr int draws_per_thread = 256;
  const size_t n = shape.count();
  const unsigned blocks = ceil_div(n, block_threads * draws_per_thread);
  const size_t threads = size_t{blocks} * block_threads;
  DeviceBuffer<float> out(n);

  // Every generator gives other numbers, so the check is that they look like chance.
  const ladder::Check looks_uniform{
      [&] { CUDA_CHECK(cudaMemset(out.data(), 0xff, out.bytes())); },
      [&] { return statistics::looks_uniform(out.download(), threads); }};
  auto fill = lesson.experiment("random_fill", shape.text() + " f32",
                                ladder::Work::bytes(out.bytes()), looks_uniform);

  const CurandGenerator philox = seeded_generator(CURAND_RNG_PSEUDO_PHILOX4_32_10);
  const CurandGenerator xorwow = seeded_generator(CURAND_RNG_PSEUDO_XORWOW);
  fill.baseline("host API, Philox",
                [&] { CURAND_CHECK(curandGenerateUniform(philox, out.data(), n)); });
  fill.step("host API, XORWOW",
            [&] { CURAND_CHECK(curandGenerateUniform(xorwow, out.data(), n)); });

  fill.step("XORWOW, seeded in the kernel",
            [&] { seed_and_fill<Xorwow><<<blocks, block_threads>>>(out.data(), n); });
  DeviceBuffer<Xorwow> states(threads);
  seed_states<<<blocks, block_threads>>>(states.data());
  fill.step("XORWOW, saved states",
            [&] { fill_from_saved<<<blocks, block_threads>>>(states.data(), out.data(), n); });
  fill.step("Philox, seeded in the kernel",
            [&] { seed_and_fill<Philox><<<blocks, block_threads>>>(out.data(), n); });
  fill.step("Philox, four at a time",
            [&] { fill_by_fours<<<blocks, block_threads>>>(out.data(), n); });
}

// ---- Testing the tests: two broken generators ---------------------------------------------------

// The commonest mistake: every thread gets the same subsequence.
__global__ void fill_from_one_subsequence(float* out, size_t n) {
  Philox state;
  curand_init(seed, /*subsequence=*/0, 0, &state);
  fill_from(state, out, n);
}

// IBM's RANDU of the 1960s. One at a time its numbers look fine, but all triples lie on 15 planes.
__global__ void fill_from_randu(float* out, size_t n) {
  Philox seeder;
  curand_init(seed, thread_index(), 0, &seeder);
  unsigned state = curand(&seeder) | 1;
  for (size_t i = thread_index(); i < n; i += thread_count()) {
    state = state * 65539 % 0x80000000;
    out[i] = state * 0x1p-31f;
  }
}

void check_statistics(ladder::Lesson& lesson) {
  constexpr size_t blocks = 16, threads = blocks * block_threads, n = 1 << 20;
  DeviceBuffer<float> out(n);
  const auto judge = [&](const std::string& name, bool is_good) {
    ladder::finish_kernels();
    const std::vector<float> values = out.download();
    const ladder::Verdict verdict = statistics::looks_uniform(values, threads);
    if (is_good) {
      lesson.check(name + " passes", verdict);
    } else {
      lesson.check(name + " is caught", !verdict.right);
    }
    std::string scores;
    for (const statistics::Score& score : statistics::score_uniform(values, threads)) {
      scores += format("  %s %+.1f", score.test.c_str(), score.sigmas);
    }
    lesson.print("  " + scores);
  };

  seed_and_fill<Philox><<<blocks, block_threads>>>(out.data(), n);
  judge("Philox", true);
  seed_and_fill<Xorwow><<<blocks, block_threads>>>(out.data(), n);
  judge("XORWOW", true);
  fill_from_one_subsequence<<<blocks, block_threads>>>(out.data(), n);
  judge("one subsequence for all threads", false);
  fill_from_randu<<<blocks, block_threads>>>(out.data(), n);
  judge("RANDU", false);
}

// ---- Sobol points: not random at all, but spread as evenly as possible --------------------------

CurandGenerator sobol_generator(curandRngType_t type, unsigned dimensions) {
  CurandGenerator generator;
  CURAND_CHECK(curandCreateGenerator(generator.receive(), type));
  CURAND_CHECK(curandSetQuasiRandomGeneratorDimensions(generator, dimensions));
  return generator;
}

// Random points would leave over a third of the cells empty.
void check_sobol(ladder::Lesson& lesson) {
  constexpr int side_bits = 6, side = 1 << side_bits, points = side * side;
  DeviceBuffer<unsigned> out(2 * points);
  const CurandGenerator sobol = sobol_generator(CURAND_RNG_QUASI_SOBOL32, /*dimensions=*/2);
  CURAND_CHECK(curandGenerate(sobol, out.data(), out.size()));

  const std::vector<unsigned> bits = out.download();  // every x, and then every y
  std::vector<int> counts(points);
  for (int i = 0; i < points; ++i) {
    ++counts[(bits[points + i] >> (32 - side_bits)) * side + (bits[i] >> (32 - side_bits))];
  }
  lesson.check(format("%d points put one in each cell of a %d x %d grid", points, side, side),
               ladder::compare(counts, std::vector<int>(points, 1)));
}

// ---- An option's price: the mean payoff over many possible futures ------------------------------

// The right to buy a share for `strike` in `years`.
constexpr float spot = 100, strike = 105, years = 1, interest = 0.05f, volatility = 0.2f;

double black_scholes_price() {
  const auto normal_cdf = [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; };
  const double spread = volatility * std::sqrt(double{years});
  const double d1 = (std::log(double{spot} / strike) + interest * years) / spread + spread / 2;
  return spot * normal_cdf(d1) -
         strike * std::exp(-double{interest} * years) * normal_cdf(d1 - spread);
}

// Doubles, because a float would stop noticing small payoffs as the sum grows.
struct Payoffs {
  __device__ void add(float normal) {
    const float drift = (interest - volatility * volatility / 2) * years;
    const float share = spot * expf(drift + volatility * sqrtf(years) * normal);
    const double payoff = expf(-interest * years) * fmaxf(share - strike, 0.0f);
    sum += payoff;
    squares += payoff * payoff;
  }
  double sum = 0, squares = 0;
};

// The device API's strength: these numbers are used where they are made, and never stored.
__global__ void price_with_philox(size_t paths, Payoffs* totals) {
  Philox state;
  curand_init(seed, thread_index(), 0, &state);
  Payoffs payoffs;
  for (size_t i = thread_index(); i < paths; i += thread_count())
    payoffs.add(curand_normal(&state));
  totals[thread_index()] = payoffs;
}

__global__ void price_from_buffer(const float* normals, size_t paths, Payoffs* totals) {
  Payoffs payoffs;
  for (size_t i = thread_index(); i < paths; i += thread_count()) payoffs.add(normals[i]);
  totals[thread_index()] = payoffs;
}

struct Estimate {
  double price, standard_error;
};

Estimate estimate(const DeviceBuffer<Payoffs>& totals, size_t paths) {
  ladder::finish_kernels();
  double mean = 0, mean_square = 0;
  for (const Payoffs& part : totals.download()) {
    mean += part.sum / paths;
    mean_square += part.squares / paths;
  }
  return {mean, std::sqrt((mean_square - mean * mean) / paths)};
}

void price_option(ladder::Lesson& lesson) {
  constexpr int blocks = 64;
  const double exact = black_scholes_price();
  DeviceBuffer<Payoffs> totals(blocks * block_threads);
  lesson.print(format("  Black-Scholes gives %.5f", exact));

  for (size_t paths = 1 << 14; paths <= (lesson.quick() ? 1u << 18 : 1u << 22); paths *= 16) {
    price_with_philox<<<blocks, block_threads>>>(paths, totals.data());
    const Estimate random = estimate(totals, paths);
    lesson.check(format("%7zu paths, Philox: %.5f, off by %.5f, within 5 x %.5f", paths,
                        random.price, std::abs(random.price - exact), random.standard_error),
                 std::abs(random.price - exact) < 5 * random.standard_error);

    // Sobol's points are not independent, so they have no standard error. They must beat Philox's.
    DeviceBuffer<float> normals(paths);
    const CurandGenerator sobol = sobol_generator(CURAND_RNG_QUASI_SCRAMBLED_SOBOL32, 1);
    CURAND_CHECK(curandGenerateNormal(sobol, normals.data(), paths, /*mean=*/0, /*deviation=*/1));
    price_from_buffer<<<blocks, block_threads>>>(normals.data(), paths, totals.data());
    const double price = estimate(totals, paths).price;
    lesson.check(format("%7zu paths, Sobol:  %.5f, off by %.5f, within %.5f / 5", paths, price,
                        std::abs(price - exact), random.standard_error),
                 std::abs(price - exact) < random.standard_error / 5);
  }
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Shape shape = lesson.size(/*bytes_per_element=*/sizeof(float) + 1);

  lesson.section("Seeds, subsequences and offsets", [&] { check_addresses(lesson); });
  lesson.section("The host API", [&] { check_host_api(lesson); });
  lesson.section("Statistical tests, in standard deviations from chance",
                 [&] { check_statistics(lesson); });

  compare_generators(lesson, shape);
  lesson.check_shapes(compare_generators, {{1}, {3}, {257}, {65538}});

  lesson.section("Sobol points", [&] { check_sobol(lesson); });
  lesson.section("The price of a call option", [&] { price_option(lesson); });
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"how many numbers to generate", /*quick=*/{1 << 18},
                            /*usual=*/{1 << 26}, /*full=*/{1 << 28}};
  return ladder::run({__FILE__, sizes}, argc, argv, run_lesson);
}
