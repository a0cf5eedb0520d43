// Maths functions and .approx instructions stay within the errors that CUDA's guide and the PTX ISA
// state, measured against the host's long double.

#include <cmath>
#include <random>
#include <vector>

#include "expect.cuh"

using Long = long double;
constexpr int cases = 512;
constexpr Long pi = 3.14159265358979323846264338327950288L;

// ---- Instructions, as functions

#define INSTRUCTION(function, Type, constraint, opcode)  \
  __device__ Type function(Type x) {                     \
    asm volatile(opcode " %0, %0;" : "+" constraint(x)); \
    return x;                                            \
  }
#define ON_FLOAT(function, opcode) INSTRUCTION(function, float, "f", opcode)
#define ON_DOUBLE(function, opcode) INSTRUCTION(function, double, "d", opcode)
#define ON_TWO(function, opcode)                            \
  __device__ float function(float x, float y) {             \
    asm volatile(opcode " %0, %0, %1;" : "+f"(x) : "f"(y)); \
    return x;                                               \
  }
// The operand is in the high half of a pair.
#define ON_PAIR(function, opcode, type)                                         \
  __device__ float function(float x) {                                          \
    asm volatile("{.reg .b16 l, h; .reg .b32 p; cvt.rn." type                   \
                 ".f32 h, %0; mov.b16 l, 0; mov.b32 p, {l, h};" opcode "." type \
                 "x2 p, p; mov.b32 {l, h}, p; cvt.f32." type " %0, h;}"         \
                 : "+f"(x));                                                    \
    return x;                                                                   \
  }

// clang-format off
ON_FLOAT(rcp_approx, "rcp.approx.f32") ON_FLOAT(rcp_flushed, "rcp.approx.ftz.f32")
ON_FLOAT(sqrt_approx, "sqrt.approx.f32") ON_FLOAT(rsqrt_approx, "rsqrt.approx.f32")
ON_FLOAT(sin_approx, "sin.approx.f32") ON_FLOAT(cos_approx, "cos.approx.ftz.f32")
ON_FLOAT(lg2_approx, "lg2.approx.f32") ON_FLOAT(tanh_approx, "tanh.approx.f32")
ON_FLOAT(ex2_approx, "ex2.approx.f32") ON_FLOAT(ex2_flushed, "ex2.approx.ftz.f32")
ON_DOUBLE(rsqrt_approx, "rsqrt.approx.f64") ON_DOUBLE(rsqrt_coarse, "rsqrt.approx.ftz.f64")
ON_DOUBLE(rcp_coarse, "rcp.approx.ftz.f64")
ON_TWO(div_approx, "div.approx.f32") ON_TWO(div_full, "div.full.f32")
ON_PAIR(ex2_half, "ex2.approx", "f16") ON_PAIR(tanh_half, "tanh.approx", "f16")
    // clang-format on

    // ---- What they should give

    Long flushed(Long x) {
  return std::fabs(x) < 0x1p-126L ? std::copysign(0.0L, x) : x;
}
Long as_half(Long x) {
  return std::isnormal(x) && std::fabs(x) > 1e-4
             ? std::ldexp(std::rint(std::ldexp(x, 10 - std::ilogb(x))), std::ilogb(x) - 10)
             : x;
}
Long sin_pi(Long x) {
  return std::sin(pi * (x - std::rint(x))) * (std::fmod(std::rint(x), 2) == 0 ? 1 : -1);
}
Long cos_pi(Long x) { return sin_pi(std::fmod(x, 2) + 0.5L); }
Long length(Long x, Long y, Long z, Long w = 0) {
  return std::hypot(std::hypot(x, y), std::hypot(z, w));
}
Long normal_cdf(Long x) { return std::erfc(-x / std::sqrt(2.0L)) / 2; }

// By halving the interval, for a function that rises or falls all the way.
Long inverse_of(Long (*function)(Long), Long y) {
  Long low = -1000, high = 1000;
  if (y == function(low) || y == function(high)) return y == function(low) ? -INFINITY : INFINITY;
  if (y == function(0)) return 0;
  const bool rises = function(low) < function(high);
  if (!(y > function(rises ? low : high) && y < function(rises ? high : low))) return NAN;
  for (int step = 0; step < 110; ++step)
    ((function((low + high) / 2) < y) == rises ? low : high) = (low + high) / 2;
  return low;
}

// ---- The list

struct Range {
  double low, high;
  bool has_edges = true;  // zeros, infinities, NaN and so on, wherever they lie
};

// An error may be as large as any one of these.
struct Bound {
  double ulps, absolute = 0, relative = 0;
};

constexpr Range everywhere{-1e30, 1e30}, positive{0, 1e30}, moderate{-100, 100}, unit{-1, 1};
constexpr Range only(double low, double high) { return {low, high, false}; }
constexpr Bound ulps(double count) { return {count}; }
constexpr Bound absolute(double error, double or_ulps = 0) { return {or_ulps, error}; }
constexpr Bound relative(double error, double or_absolute = 0) { return {1, or_absolute, error}; }

// clang-format off
#define BOTH(check, got, wanted, range, for_float, for_double) \
  check(float, got, wanted, range, ulps(for_float)) \
  check(double, got, wanted, range, ulps(for_double))
#define OF_C(check, name, range, for_float, for_double) \
  BOTH(check, name(x), name##l(x), range, for_float, for_double)
#define BESSEL(check, got, wanted) \
  check(float, got, wanted, only(0.5, 50), absolute(2.2e-6, 9)) \
  check(double, got, wanted, only(0.5, 50), absolute(5e-12, 7))

// check(type, the expression in x and y, its true value, the range of x and y, the bound)
#define EACH_FUNCTION(check) \
  OF_C(check, exp, moderate, 2, 1) OF_C(check, exp2, moderate, 2, 1) \
  OF_C(check, exp10, moderate, 2, 1) \
  OF_C(check, expm1, moderate, 1, 1) OF_C(check, log, positive, 1, 1) \
  OF_C(check, log2, positive, 1, 1) \
  OF_C(check, log10, positive, 2, 1) OF_C(check, log1p, moderate, 1, 1) \
  OF_C(check, cbrt, everywhere, 1, 1) \
  OF_C(check, sin, everywhere, 2, 2) OF_C(check, cos, everywhere, 2, 2) \
  OF_C(check, tan, moderate, 4, 2) \
  OF_C(check, asin, unit, 2, 2) OF_C(check, acos, unit, 2, 2) OF_C(check, atan, moderate, 2, 2) \
  OF_C(check, sinh, moderate, 3, 2) OF_C(check, cosh, moderate, 2, 1) \
  OF_C(check, tanh, moderate, 2, 1) \
  OF_C(check, asinh, moderate, 3, 3) OF_C(check, acosh, moderate, 4, 3) \
  OF_C(check, atanh, unit, 3, 2) \
  OF_C(check, erf, moderate, 2, 2) OF_C(check, erfc, moderate, 4, 5) \
  OF_C(check, lgamma, positive, 6, 4) OF_C(check, tgamma, moderate, 5, 10) \
  BOTH(check, atan2(x, y), atan2l(x, y), moderate, 3, 2) \
  BOTH(check, pow(x, y), powl(x, y), moderate, 4, 2) \
  BOTH(check, hypot(x, y), hypotl(x, y), everywhere, 3, 2) \
  BESSEL(check, j0(x), j0l(x)) BESSEL(check, j1(x), j1l(x)) BESSEL(check, jn(3, x), jnl(3, x)) \
  BESSEL(check, y0(x), y0l(x)) BESSEL(check, y1(x), y1l(x)) BESSEL(check, yn(2, x), ynl(2, x)) \
  OF_CUDA(check, rsqrt, (x), 1 / sqrtl(x), positive, 2, 1) \
  OF_CUDA(check, rcbrt, (x), 1 / cbrtl(x), everywhere, 1, 1) \
  OF_CUDA(check, sinpi, (x), sin_pi(x), moderate, 1, 2) \
  OF_CUDA(check, cospi, (x), cos_pi(x), moderate, 1, 2) \
  OF_CUDA(check, rhypot, (x, y), 1 / hypotl(x, y), everywhere, 2, 1) \
  OF_CUDA(check, norm3d, (x, y, 2), length(x, y, 2), moderate, 3, 2) \
  OF_CUDA(check, rnorm4d, (x, 3, y, 2), 1 / length(x, y, 2, 3), moderate, 2, 1) \
  OF_CUDA(check, norm, (2, pair), hypotl(x, y), only(-100, 100), 3, 3) \
  OF_CUDA(check, rnorm, (2, pair), 1 / hypotl(x, y), only(-100, 100), 3, 3) \
  OF_CUDA(check, erfinv, (x), inverse_of(erfl, x), unit, 2, 5) \
  OF_CUDA(check, erfcinv, (x), inverse_of(erfcl, x), (Range{0, 2}), 4, 6) \
  OF_CUDA(check, erfcx, (x), expl(x * x) * erfcl(x), only(-5, 30), 4, 4) \
  OF_CUDA(check, normcdf, (x), normal_cdf(x), (Range{-12, 12}), 5, 5) \
  OF_CUDA(check, normcdfinv, (x), inverse_of(normal_cdf, x), (Range{0, 1}), 5, 8) \
  OF_CUDA(check, cyl_bessel_i0, (x), std::cyl_bessel_il(0, fabsl(x)), only(-50, 50), 6, 6) \
  OF_CUDA(check, cyl_bessel_i1, (x), copysignl(std::cyl_bessel_il(1, fabsl(x)), x), \
       only(-50, 50), 6, 6) \
  OF_CUDA(check, SINCOS, (x, y), y > 0 ? sinl(x) : cosl(x), moderate, 2, 2) \
  OF_CUDA(check, SINCOSPI, (x, y), y > 0 ? sin_pi(x) : cos_pi(x), moderate, 1, 2) \
  \
  check(float, __expf(x), expl(x), (Range{-8, 8}), ulps(11)) \
  check(float, __exp10f(x), exp10l(x), (Range{-3, 3}), ulps(10)) \
  check(float, __logf(x), logl(x), positive, absolute(exp2(-21.41), 3)) \
  check(float, __log2f(x), log2l(x), positive, absolute(0x1p-22, 2)) \
  check(float, __log10f(x), log10l(x), positive, absolute(0x1p-24, 3)) \
  check(float, __sinf(x), sinl(x), only(-3.14, 3.14), absolute(exp2(-21.41))) \
  check(float, __cosf(x), cosl(x), only(-3.14, 3.14), absolute(exp2(-21.19))) \
  check(float, __tanf(x), tanl(x), only(-1, 1), absolute(0x1p-19)) \
  check(float, __powf(x, y), exp2l(y * log2l(x)), only(-4, 4), relative(1e-5, 1e-37)) \
  check(float, __fdividef(x, y), x / y, only(-1e9, 1e9), ulps(2)) \
  \
  check(float, rcp_approx(x), 1 / x, everywhere, ulps(1)) \
  check(float, rcp_flushed(x), flushed(1 / flushed(x)), everywhere, ulps(1)) \
  check(float, sqrt_approx(x), sqrtl(x), positive, relative(0x1p-23)) \
  check(float, rsqrt_approx(x), 1 / sqrtl(x), positive, relative(exp2(-22.9))) \
  check(float, sin_approx(x), sinl(x), only(-6.28, 6.28), absolute(exp2(-20.5))) \
  check(float, cos_approx(x), cosl(x), only(-6.28, 6.28), absolute(exp2(-20.5))) \
  check(float, lg2_approx(x), log2l(x), positive, relative(0x1p-22, 0x1p-22)) \
  check(float, tanh_approx(x), tanhl(x), moderate, relative(0x1p-11)) \
  check(float, ex2_approx(x), exp2l(x), (Range{-150, 130}), ulps(2)) \
  check(float, ex2_flushed(x), flushed(exp2l(x)), (Range{-150, 130}), ulps(2)) \
  check(float, div_approx(x, y), x / y, only(-1e9, 1e9), ulps(2)) \
  check(float, div_full(x, y), x / y, everywhere, ulps(2)) \
  check(double, rsqrt_approx(x), 1 / sqrtl(x), positive, relative(0x1p-22)) \
  check(double, rsqrt_coarse(x), 1 / sqrtl(x), only(0, 1e30), relative(0x1p-19)) \
  check(double, rcp_coarse(x), 1 / x, only(-1e30, 1e30), relative(0x1p-19)) \
  check(float, ex2_half(x), exp2l(as_half(x)), only(-13, 15), relative(exp2(-9.9))) \
  check(float, tanh_half(x), tanhl(as_half(x)), only(-9, 9), absolute(exp2(-10.987)))

#define OF_CUDA(check, name, arguments, wanted, range, for_float, for_double) \
  check(float, name##f arguments, wanted, range, ulps(for_float)) \
  check(double, name arguments, wanted, range, ulps(for_double))
#define SINCOSf(x, y) (sincosf(x, pair, pair + 1), pair[!(y > 0)])
#define SINCOS(x, y) (sincos(x, pair, pair + 1), pair[!(y > 0)])
#define SINCOSPIf(x, y) (sincospif(x, pair, pair + 1), pair[!(y > 0)])
#define SINCOSPI(x, y) (sincospi(x, pair, pair + 1), pair[!(y > 0)])
// clang-format on

// ---- Running it

struct Case {
  double x, y, result;
};

__global__ void compute(int chosen, Case* all) {
  Case& mine = all[threadIdx.x + blockIdx.x * blockDim.x];
#define COMPUTE(Type, got, wanted, range, bound)                               \
  if (chosen-- == 0) {                                                         \
    [[maybe_unused]] Type x = Type(mine.x), y = Type(mine.y), pair[] = {x, y}; \
    mine.result = got;                                                         \
    return;                                                                    \
  }
  EACH_FUNCTION(COMPUTE)
}

template <class T>
std::vector<Case> cases_in(Range range) {
  std::mt19937 random(7);
  const auto pick = [&] {
    const double even = range.low + (range.high - range.low) * (random() * 0x1p-32);
    const double nearer_zero = even * std::pow(1e-3 / range.high, random() * 0x1p-32);
    return T(random() % 2 && range.low <= 0 ? nearer_zero : even);
  };
  using Limits = std::numeric_limits<T>;
  const T edges[] = {
      0, -T(0), 1, -1, 2, 0.5, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()};
  std::vector<Case> all;
  for (const T x : edges) {
    for (const T y : edges) all.push_back({x, y, 0});
  }
  if (!range.has_edges) all.clear();
  while (all.size() < cases) all.push_back({pick(), pick(), 0});
  return all;
}

template <class T>
bool is_within(Bound bound, double got, Long wanted) {
  const T rounded = T(wanted);
  if (!std::isfinite(rounded)) return std::isnan(rounded) ? std::isnan(got) : got == rounded;
  const Long ulp =
      std::nextafter(std::fabs(rounded), std::numeric_limits<T>::infinity()) - std::fabs(rounded);
  return std::fabs(got - rounded) <= bound.ulps * ulp ||
         std::fabs(got - wanted) <=
             std::max<Long>(bound.absolute, bound.relative * std::fabs(wanted));
}

template <class T>
void check(int chosen, const char* text, Long (*wanted)(Long, Long), Range range, Bound bound) {
  std::vector<Case> all = cases_in<T>(range);
  Case* on_device;
  EXPECT_OK(cudaMalloc(&on_device, cases * sizeof(Case)));
  EXPECT_OK(cudaMemcpy(on_device, all.data(), cases * sizeof(Case), cudaMemcpyHostToDevice));
  compute<<<cases / 128, 128>>>(chosen, on_device);
  EXPECT_OK(cudaGetLastError());
  EXPECT_OK(cudaMemcpy(all.data(), on_device, cases * sizeof(Case), cudaMemcpyDeviceToHost));
  EXPECT_OK(cudaFree(on_device));
  for (const auto& [x, y, got] : all) {
    if (expect_at(is_within<T>(bound, got, wanted(x, y)), text, __FILE__, __LINE__)) continue;
    std::printf("  x = %.17g and y = %.17g gave %.17g, not %.19Lg\n", x, y, got, wanted(x, y));
    return;
  }
}

int main() {
  require_gpu();
  int chosen = 0;
#define CHECK(Type, got, wanted, range, bound)                                                  \
  check<Type>(                                                                                  \
      chosen++, #Type " " #got, [](Long x, [[maybe_unused]] Long y) -> Long { return wanted; }, \
      range, bound);
  EACH_FUNCTION(CHECK)
  return exit_status();
}
