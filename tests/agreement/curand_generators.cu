// cuRAND's generators through the host API, on the host and on the GPU, and through the device API.
// The expected numbers are NVIDIA's, from CUDA 13.0.

#include <curand_kernel.h>

#include <cmath>

#include "expect_on_device.cuh"
#include "library_data.cuh"

constexpr unsigned long long seed = 0x123456789abcdef;
constexpr size_t count = 13 * 640;

// Fills `count` numbers in two calls, from an offset.
template <class T, class Generate>
std::vector<T> generated(curandRngType_t type, bool is_on_host, Generate generate) {
  curandGenerator_t generator;
  EXPECT_SUCCESS(
      (is_on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, type));
  EXPECT_SUCCESS(type >= CURAND_RNG_QUASI_DEFAULT
                     ? curandSetQuasiRandomGeneratorDimensions(generator, 13)
                     : curandSetPseudoRandomGeneratorSeed(generator, seed));
  EXPECT_SUCCESS(curandSetGeneratorOffset(generator, 100'004));
  std::vector<T> on_host(count);
  const OnDevice<T> on_device(count);
  T* out = is_on_host ? on_host.data() : on_device;
  EXPECT_SUCCESS(generate(generator, out, count / 4));
  EXPECT_SUCCESS(generate(generator, out + count / 4, count - count / 4));
  EXPECT_SUCCESS(curandDestroyGenerator(generator));
  return is_on_host ? on_host : on_device.download();
}

// It changes if any number changes its value or its place.
template <class T>
double digest(const std::vector<T>& numbers) {
  double sum = 0;
  for (size_t i = 0; i < numbers.size(); ++i) sum += double(numbers[i]) * double(i % 97 + 1);
  return sum;
}

struct Digests {
  curandRngType_t type;
  double bits, uniform, uniform_double, normal, normal_double;
};

Digests digests_of(curandRngType_t type, bool is_on_host) {
  const auto normal = [](curandGenerator_t generator, float* out, size_t n) {
    return curandGenerateNormal(generator, out, n, 1, 2);
  };
  const auto normal_double = [](curandGenerator_t generator, double* out, size_t n) {
    return curandGenerateNormalDouble(generator, out, n, 1, 2);
  };
  return {type,
          type == CURAND_RNG_QUASI_SOBOL64
              ? digest(generated<unsigned long long>(type, is_on_host, curandGenerateLongLong))
              : digest(generated<unsigned>(type, is_on_host, curandGenerate)),
          digest(generated<float>(type, is_on_host, curandGenerateUniform)),
          digest(generated<double>(type, is_on_host, curandGenerateUniformDouble)),
          digest(generated<float>(type, is_on_host, normal)),
          digest(generated<double>(type, is_on_host, normal_double))};
}

void host_api() {
  const Digests all[] = {
      {CURAND_RNG_PSEUDO_XORWOW, 876089253037066, 203980.424671, 202475.3716106, 394773.78,
       403974.915031},
      {CURAND_RNG_PSEUDO_MRG32K3A, 879496421167927, 204773.717929, 204773.717878434, 398500.24,
       398500.223542},
      {CURAND_RNG_PSEUDO_PHILOX4_32_10, 882058618356160, 205370.27587, 203568.079616875, 409195.02,
       411726.390332},
      {CURAND_RNG_QUASI_SOBOL32, 875202887647232, 203774.051659, 203774.051753359, 410148.77,
       410148.767722},
      {CURAND_RNG_QUASI_SOBOL64, 3.7589677798096238e+24, 203774.051659, 203774.05165863, 410148.77,
       410148.767004},
  };
  const auto is_near = [](double got, double wanted, double error) {
    return std::abs(got - wanted) <= error * std::abs(wanted);
  };
  for (const Digests& wanted : all) {
    for (const bool is_on_host : {true, false}) {
      const Digests got = digests_of(wanted.type, is_on_host);
      if (!EXPECT(is_near(got.bits, wanted.bits, 1e-14) &&
                  is_near(got.uniform, wanted.uniform, 1e-9) &&
                  is_near(got.uniform_double, wanted.uniform_double, 1e-12) &&
                  is_near(got.normal, wanted.normal, 1e-5) &&
                  is_near(got.normal_double, wanted.normal_double, 1e-9))) {
        std::printf("  type %d, on host %d: %.17g %.17g %.17g %.17g %.17g\n", wanted.type,
                    is_on_host, got.bits, got.uniform, got.uniform_double, got.normal,
                    got.normal_double);
      }
    }
  }
}

// Whatever the scramble, each 2^k points in a row put one in each of 2^k equal parts of every axis.
void sobol_points_are_spread_evenly() {
  constexpr int dimensions = 100, points = 256;
  for (const curandRngType_t type :
       {CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SCRAMBLED_SOBOL32}) {
    curandGenerator_t generator;
    const OnDevice<unsigned> out(dimensions * points);
    EXPECT_SUCCESS(curandCreateGenerator(&generator, type));
    EXPECT_SUCCESS(curandSetQuasiRandomGeneratorDimensions(generator, dimensions));
    EXPECT(curandGenerate(generator, out, dimensions + 1) == CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    EXPECT(curandSetPseudoRandomGeneratorSeed(generator, 1) == CURAND_STATUS_TYPE_ERROR);
    EXPECT_SUCCESS(curandGenerate(generator, out, dimensions * points));
    const std::vector<unsigned> bits = out.download();
    std::vector<int> hits(bits.size());
    for (size_t i = 0; i < bits.size(); ++i) ++hits[i / points * points + (bits[i] >> 24)];
    EXPECT(hits == std::vector<int>(bits.size(), 1));
    EXPECT_SUCCESS(curandDestroyGenerator(generator));
  }
}

struct Draws {
  unsigned first;
  float uniform;
  double uniform_double;
  float normals[3], log_normal;
  double normal_double;
  unsigned after_skipping;
};

template <class State>
__global__ void draw(Draws expected) {
  State state;
  curand_init(seed, 0x1234567890, 0xfedcba9876543210, &state);
  DEVICE_EXPECT(curand(&state) == expected.first && curand_uniform(&state) == expected.uniform);
  DEVICE_EXPECT(curand_uniform_double(&state) == expected.uniform_double);
  for (const float normal : expected.normals)
    DEVICE_EXPECT(fabsf(curand_normal(&state) - normal) < 1e-4f);
  DEVICE_EXPECT(fabsf(curand_log_normal(&state, 0.1f, 0.5f) - expected.log_normal) < 1e-4f);
  DEVICE_EXPECT(fabs(curand_normal_double(&state) - expected.normal_double) < 1e-10);
  skipahead(0x1'0000'0003ull, &state);
  skipahead_sequence(7ull, &state);
  DEVICE_EXPECT(curand(&state) == expected.after_skipping);
}

__global__ void draw_from_sobol(unsigned* directions) {
  curandStateSobol32_t state;
  curand_init(directions, 5, &state);
  DEVICE_EXPECT(curand(&state) == 0x20000000 && curand_uniform(&state) == 0.875f);
}

__global__ void count_events(double mean, unsigned* counts) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  curandState state;
  curand_init(seed, thread, 0, &state);
  counts[thread] = curand_poisson(&state, mean);
}

// Within five standard errors. Poisson's variance equals his mean.
bool looks_like_poisson(const std::vector<unsigned>& counts, double mean) {
  double bias = 0, variance = 0;
  const double n = counts.size();
  for (const unsigned events : counts) {
    bias += (events - mean) / n;
    variance += (events - mean) * (events - mean) / n;
  }
  return std::abs(bias) < 5 * std::sqrt(mean / n) &&
         std::abs(variance - mean) < 5 * std::sqrt((mean + 2 * mean * mean) / n);
}

void device_api() {
  expect_on_device(draw<curandState>, Draws{0x14282bac,
                                            0x1.e6c12cp-2f,
                                            0x1.cd4147063ee73p-2,
                                            {0.192902f, -0.027135f, 0.388459f},
                                            0.805630f,
                                            -0.732810317356,
                                            0x80ca338a});
  expect_on_device(draw<curandStateMRG32k3a_t>, Draws{0xe2d649d7,
                                                      0x1.71ed9p-4f,
                                                      0x1.82b7be41b8026p-1,
                                                      {1.185609f, 0.442245f, -0.841304f},
                                                      0.825781f,
                                                      1.452158211839,
                                                      0xbbbb74bb});
  expect_on_device(draw<curandStatePhilox4_32_10_t>, Draws{0xa8ec7c51,
                                                           0x1.aee612p-2f,
                                                           0x1.90e9e5c2p-1,
                                                           {-0.310300f, -2.143031f, -1.585572f},
                                                           0.632793f,
                                                           -0.766879612773,
                                                           0x15a37060});

  curandDirectionVectors32_t* vectors = nullptr;
  EXPECT_SUCCESS(curandGetDirectionVectors32(&vectors, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
  const OnDevice<unsigned> third({std::begin(vectors[2]), std::end(vectors[2])});
  expect_on_device(draw_from_sobol, &third[0]);
}

void poisson() {
  for (const double mean : {0.3, 7.5, 200.0, 5000.0}) {
    const OnDevice<unsigned> counts(4096);
    count_events<<<16, 256>>>(mean, counts);
    EXPECT(looks_like_poisson(counts.download(), mean));
    const auto generate = [&](curandGenerator_t generator, unsigned* out, size_t n) {
      return curandGeneratePoisson(generator, out, n, mean);
    };
    EXPECT(
        looks_like_poisson(generated<unsigned>(CURAND_RNG_PSEUDO_DEFAULT, false, generate), mean));
  }
}

int main() {
  require_gpu();
  host_api();
  sobol_points_are_spread_evenly();
  device_api();
  poisson();
  return exit_status();
}
