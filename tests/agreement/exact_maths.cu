// The maths functions and intrinsics that have one right result give the very bits that a GPU
// gives.

#include "instruction_digests.cuh"

// Which NaN a function returns is not promised.
__device__ Bits bits_of(float value) { return isnan(value) ? ~0u : __float_as_uint(value); }
__device__ Bits bits_of(double value) { return isnan(value) ? ~0ull : __double_as_longlong(value); }
template <class Integer>
__device__ Bits bits_of(Integer value) {
  return value;
}

__device__ float as_f32(Bits bits) { return __uint_as_float(unsigned(bits)); }
__device__ double as_f64(Bits bits) { return __longlong_as_double(bits); }
__device__ int as_i32(Bits bits) { return int(bits); }
__device__ long long as_i64(Bits bits) { return bits; }

// An expression in a, b and c, of which the first `count` matter.
#define VALUE(expression, count, first, others)                                     \
  {                                                                                 \
    [[maybe_unused]] auto a = as_##first(run.operand(operands::first, 0));          \
    [[maybe_unused]] auto b = as_##others(run.operand(operands::others, 1));        \
    [[maybe_unused]] auto c = as_##others(run.operand(operands::others, 2));        \
    [[maybe_unused]] int n = 0;                                                     \
    run.record(#expression " " #first, bits_of(expression), count, operands::first, \
               operands::others, operands::others);                                 \
  }

// clang-format off
#define OF(kind, count, expression) VALUE(expression, count, kind, kind)
#define REAL(count, expression) OF(f32, count, expression) OF(f64, count, expression)
#define ROUNDED(kind, count, name, arguments) \
  OF(kind, count, name##_rn arguments) OF(kind, count, name##_rz arguments) \
  OF(kind, count, name##_rd arguments) OF(kind, count, name##_ru arguments)

__device__ void of_c(Run& run) {
  REAL(1, ceil(a)) REAL(1, floor(a)) REAL(1, trunc(a)) REAL(1, round(a)) REAL(1, rint(a))
  REAL(1, nearbyint(a))
  REAL(1, llrint(a)) REAL(1, isnan(a) ? 0 : llround(a)) REAL(1, fabs(a)) REAL(1, sqrt(a))
  REAL(1, logb(a)) REAL(1, ilogb(a))
  REAL(1, bool(isinf(a))) REAL(1, bool(isfinite(a))) REAL(1, !isnan(a) && signbit(a))
  REAL(2, fmin(a, b)) REAL(2, fmax(a, b)) REAL(2, fdim(a, b)) REAL(2, fmod(a, b))
  REAL(2, remainder(a, b))
  REAL(2, copysign(a, b)) REAL(2, a == b ? 0 : nextafter(a, b)) REAL(3, fma(a, b, c))
  REAL(1, frexp(a, &n)) REAL(1, (frexp(a, &n), isfinite(a) ? n : 0))
  REAL(1, modf(a, &b)) REAL(1, (modf(a, &b), b))
  REAL(2, remquo(a, b, &n)) REAL(2, isnan(remquo(a, b, &n)) ? 0 : n % 8)
  VALUE(ldexp(a, b % 60), 2, f32, i32) VALUE(scalbn(a, b % 60), 2, f64, i32)
}

__device__ void rounded(Run& run) {
  ROUNDED(f32, 2, __fadd, (a, b)) ROUNDED(f32, 2, __fsub, (a, b)) ROUNDED(f32, 2, __fmul, (a, b))
  ROUNDED(f32, 2, __fdiv, (a, b)) ROUNDED(f32, 1, __frcp, (a)) ROUNDED(f32, 1, __fsqrt, (a))
  ROUNDED(f32, 3, __fmaf, (a, b, c)) ROUNDED(f32, 3, __fmaf_ieee, (a, b, c))
  ROUNDED(f64, 3, __fma, (a, b, c))
  ROUNDED(f64, 2, __dadd, (a, b)) ROUNDED(f64, 2, __dsub, (a, b)) ROUNDED(f64, 2, __dmul, (a, b))
  ROUNDED(f64, 2, __ddiv, (a, b)) ROUNDED(f64, 1, __drcp, (a)) ROUNDED(f64, 1, __dsqrt, (a))
  ROUNDED(f32, 1, __float2int, (a)) ROUNDED(f32, 1, __float2uint, (a))
  ROUNDED(f32, 1, __float2ll, (a))
  ROUNDED(f32, 1, __float2ull, (a)) ROUNDED(f64, 1, __double2int, (a))
  ROUNDED(f64, 1, __double2uint, (a))
  ROUNDED(f64, 1, __double2ll, (a)) ROUNDED(f64, 1, __double2ull, (a))
  ROUNDED(f64, 1, __double2float, (a))
  ROUNDED(i32, 1, __int2float, (a)) ROUNDED(i32, 1, __uint2float, (a))
  ROUNDED(i64, 1, __ll2float, (a))
  ROUNDED(i64, 1, __ull2float, (a)) ROUNDED(i64, 1, __ll2double, (a))
  ROUNDED(i64, 1, __ull2double, (a))
  OF(i32, 1, __int2double_rn(a)) OF(i32, 1, __uint2double_rn(a)) OF(f32, 1, __frsqrt_rn(a))
  OF(f32, 1, __saturatef(a))
}

__device__ void on_integers(Run& run) {
  OF(i32, 1, abs(a | 1)) OF(i32, 2, min(a, b)) OF(i32, 2, max(a, b)) OF(i32, 2, umin(a, b))
  OF(i32, 2, umax(a, b))
  OF(i64, 1, llabs(a | 1)) OF(i64, 2, llmin(a, b)) OF(i64, 2, llmax(a, b))
  OF(i64, 2, ullmin(a, b)) OF(i64, 2, ullmax(a, b))
  OF(i32, 2, __hadd(a, b)) OF(i32, 2, __uhadd(a, b)) OF(i32, 2, __rhadd(a, b))
  OF(i32, 2, __urhadd(a, b))
  OF(i32, 2, __mulhi(a, b)) OF(i32, 2, __umulhi(a, b)) OF(i64, 2, __mul64hi(a, b))
  OF(i64, 2, __umul64hi(a, b))
  OF(i32, 2, __mul24(a, b)) OF(i32, 2, __umul24(a, b)) OF(i32, 3, __sad(a, b, c))
  OF(i32, 3, __usad(a, b, c))
  OF(i32, 1, __popc(a)) OF(i32, 1, __clz(a)) OF(i32, 1, __ffs(a)) OF(i32, 1, __brev(a))
  OF(i64, 1, __popcll(a)) OF(i64, 1, __clzll(a)) OF(i64, 1, __ffsll(a)) OF(i64, 1, __brevll(a))
  OF(i32, 3, __byte_perm(a, b, c)) OF(i32, 2, __hiloint2double(a, b))
  OF(f64, 1, __double2hiint(a)) OF(f64, 1, __double2loint(a))
}
// clang-format on

__global__ void all_forms(Run run) {
  of_c(run);
  rounded(run);
  on_integers(run);
}

int main(int argc, char** argv) {
  return check_forms(argc, argv, all_forms,
                     {
#include "digests/exact_maths.inc"
                     });
}
