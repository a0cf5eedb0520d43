// The functions of libdevice that are an instruction or two on a GPU.

#include <cmath>

#include "isa/maths.h"

namespace cudasim::arithmetic {
namespace {

using types::f32;
using types::f64;

struct Intrinsic {
  std::string_view name;
  const Type &result, &operand;
  int operand_count;
  Bits (*formula)(const Operands&);
};

using X = const Operands&;

Bits magnitude_of(X x) { return Signed(x.a) < 0 ? -x.a : x.a; }
Bits lesser_signed(X x) { return Signed(x.a) < Signed(x.b) ? x.a : x.b; }
Bits greater_signed(X x) { return Signed(x.a) > Signed(x.b) ? x.a : x.b; }
Bits lesser_unsigned(X x) { return std::min(x.a, x.b); }
Bits greater_unsigned(X x) { return std::max(x.a, x.b); }
Bits ones_in(X x) { return __builtin_popcountll(x.a); }
Bits first_one(X x) { return __builtin_ffsll(Signed(x.a)); }
Bits high_word_of_product(X x) { return x.a * x.b >> 32; }
Bits mean_rounded_down(X x) { return (x.a + x.b) >> 1; }
Bits mean_rounded_up(X x) { return (x.a + x.b + 1) >> 1; }
Bits add_distance(X x) { return x.c + std::abs(Signed(x.a - x.b)); }
double real_in(Bits bits) { return bit_cast<float>(Word(bits)); }

const Intrinsic intrinsics[] = {
    {"abs", s32, s32, 1, magnitude_of},
    {"llabs", s64, s64, 1, magnitude_of},
    {"min", s32, s32, 2, lesser_signed},
    {"llmin", s64, s64, 2, lesser_signed},
    {"umin", u32, u32, 2, lesser_unsigned},
    {"ullmin", u64, u64, 2, lesser_unsigned},
    {"max", s32, s32, 2, greater_signed},
    {"llmax", s64, s64, 2, greater_signed},
    {"umax", u32, u32, 2, greater_unsigned},
    {"ullmax", u64, u64, 2, greater_unsigned},
    {"hadd", s32, s32, 2, mean_rounded_down},
    {"uhadd", u32, u32, 2, mean_rounded_down},
    {"rhadd", s32, s32, 2, mean_rounded_up},
    {"urhadd", u32, u32, 2, mean_rounded_up},
    {"sad", s32, s32, 3, add_distance},
    {"usad", u32, u32, 3, add_distance},
    {"mulhi", s32, s32, 2, high_word_of_product},
    {"umulhi", u32, u32, 2, high_word_of_product},
    {"mul64hi", s64, s64, 2, [](X x) { return Bits(Wide{Signed(x.a)} * Signed(x.b) >> 64); }},
    {"umul64hi", u64, u64, 2, [](X x) { return Bits(__uint128_t{x.a} * x.b >> 64); }},
    {"mul24", s32, s32, 2,
     [](X x) { return Extension<Bits>(24, true)(x.a) * Extension<Bits>(24, true)(x.b); }},
    {"umul24", u32, u32, 2, [](X x) { return (x.a & low_bits(24)) * (x.b & low_bits(24)); }},

    {"popc", s32, u32, 1, ones_in},
    {"popcll", s32, u64, 1, ones_in},
    {"ffs", s32, u32, 1, first_one},
    {"ffsll", s32, u64, 1, first_one},
    {"clz", s32, u32, 1, [](X x) -> Bits { return x.a ? __builtin_clz(Word(x.a)) : 32; }},
    {"clzll", s32, u64, 1, [](X x) -> Bits { return x.a ? __builtin_clzll(x.a) : 64; }},
    {"brev", u32, u32, 1, [](X x) { return reverse_bits(x.a, 32); }},
    {"brevll", u64, u64, 1, [](X x) { return reverse_bits(x.a, 64); }},
    {"byte_perm", u32, u32, 3, [](X x) { return permute_bytes(x.a, x.b, x.c & 0x7777); }},

    {"double_as_longlong", u64, f64, 1, [](X x) { return x.a; }},
    {"longlong_as_double", f64, u64, 1, [](X x) { return x.a; }},
    {"double2loint", u32, f64, 1, [](X x) { return x.a; }},
    {"double2hiint", u32, f64, 1, [](X x) { return x.a >> 32; }},
    {"hiloint2double", f64, u32, 2, [](X x) { return x.a << 32 | x.b; }},

    {"signbitf", s32, f32, 1, [](X x) { return x.a >> 31; }},
    {"signbitd", s32, f64, 1, [](X x) { return x.a >> 63; }},
    {"isnanf", s32, f32, 1, [](X x) -> Bits { return formats::f32.is_nan(x.a); }},
    {"isnand", s32, f64, 1, [](X x) -> Bits { return formats::f64.is_nan(x.a); }},
    {"isinff", s32, f32, 1, [](X x) -> Bits { return std::isinf(real_in(x.a)); }},
    {"isinfd", s32, f64, 1, [](X x) -> Bits { return std::isinf(bit_cast<double>(x.a)); }},
    {"finitef", s32, f32, 1, [](X x) -> Bits { return std::isfinite(real_in(x.a)); }},
    {"isfinited", s32, f64, 1, [](X x) -> Bits { return std::isfinite(bit_cast<double>(x.a)); }},
    {"saturatef", f32, f32, 1,
     [](X x) -> Bits { return real_in(x.a) > 0 ? std::min<Bits>(x.a, bit_cast<Word>(1.0f)) : 0; }},
    {"frsqrt_rn", f32, f32, 1,
     [](X x) {
       return formats::f32.round(1 / std::sqrt(real_in(x.a)), Rounding::nearest_even, false);
     }},
};

std::optional<Type> type_called(std::string_view name) {
  constexpr std::pair<std::string_view, Type> names[] = {{"half", {"f16", 'f', 16}},
                                                         {"float", f32},
                                                         {"double", f64},
                                                         {"int", s32},
                                                         {"uint", u32},
                                                         {"ll", s64},
                                                         {"ull", u64}};
  for (const auto& [its_name, type] : names) {
    if (its_name == name) return type;
  }
  return std::nullopt;
}

// Takes the _rn, _rz, _rd or _ru off a name.
std::optional<Rounding> remove_rounding(std::string_view& name) {
  const std::size_t direction = std::string_view("nzdu").find(name.back());
  if (name.size() < 4 || name.substr(name.size() - 3, 2) != "_r" || direction == name.npos)
    return std::nullopt;
  name.remove_suffix(3);
  return static_cast<Rounding>(direction);
}

// float2int and its like.
Action serve_conversion(std::string_view name, Rounding rounding, const Call& call) {
  const std::size_t two = name.find('2');
  if (two == name.npos) return nullptr;
  const std::optional<Type> from = type_called(name.substr(0, two)),
                            to = type_called(name.substr(two + 1));
  return from && to ? convert(signature_of(call, *to, {*from}), *to, *from, rounding) : nullptr;
}

// fadd, dsqrt and their like.
Action serve_rounded(std::string_view name, Rounding rounding, const Call& call) {
  if (name == "fmaf" || name == "fmaf_ieee") name = "ffma";
  if (name == "fma") name = "dfma";
  if (name.front() != 'f' && name.front() != 'd') return nullptr;
  const Type type = name.front() == 'f' ? f32 : f64;
  FloatForm form(type);
  form.rounding = rounding;
  for (const std::string_view operation : {"add", "sub", "mul", "fma", "div", "rcp", "sqrt"}) {
    if (name.substr(1) != operation) continue;
    return exact_operation(
        signature_of(call, type, std::vector<Type>(operand_count_of(operation), type)), operation,
        form);
  }
  return nullptr;
}

}  // namespace

Action serve_intrinsic(std::string_view name, const Call& call) {
  if (name == "float_as_int" || name == "float_as_uint" || name == "int_as_float" ||
      name == "uint_as_float") {
    return convert(signature_of(call, u32, {u32}), u32, u32, Rounding::nearest_even);
  }
  for (const Intrinsic& intrinsic : intrinsics) {
    if (intrinsic.name != name) continue;
    const std::vector<Type> operands(intrinsic.operand_count, intrinsic.operand);
    return evaluate(signature_of(call, intrinsic.result, operands), intrinsic.formula);
  }
  const std::optional<Rounding> rounding = remove_rounding(name);
  if (Action served = serve_conversion(name, rounding.value_or(Rounding::nearest_even), call))
    return served;
  return rounding ? serve_rounded(name, *rounding, call) : nullptr;
}

}  // namespace cudasim::arithmetic
