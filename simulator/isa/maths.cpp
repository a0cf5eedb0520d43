// Maths functions, worked out by the host in double. That is within every error that CUDA states.

#include "isa/maths.h"

#include <climits>
#include <cmath>

namespace cudasim::arithmetic {
namespace {

template <class Function>
Function function_named(std::string_view name,
                        std::initializer_list<std::pair<std::string_view, Function>> table) {
  for (const auto& [its_name, function] : table) {
    if (its_name == name) return function;
  }
  return nullptr;
}

using Unary = double (*)(double);
using Binary = double (*)(double, double);

Unary unary_function(std::string_view name) {
  return function_named<Unary>(
      name,
      {
          {"acos", ::acos},
          {"acosh", ::acosh},
          {"asin", ::asin},
          {"asinh", ::asinh},
          {"atan", ::atan},
          {"atanh", ::atanh},
          {"cbrt", ::cbrt},
          {"ceil", ::ceil},
          {"cos", ::cos},
          {"cosh", ::cosh},
          {"cospi", cos_pi},
          {"cyl_bessel_i0", [](double x) { return bessel_i(0, x); }},
          {"cyl_bessel_i1", [](double x) { return bessel_i(1, x); }},
          {"erf", ::erf},
          {"erfc", ::erfc},
          {"erfcinv", inverse_erfc},
          {"erfcx", scaled_erfc},
          {"erfinv", inverse_erf},
          {"exp", ::exp},
          {"exp10", ::exp10},
          {"exp2", ::exp2},
          {"expm1", ::expm1},
          {"floor", ::floor},
          {"j0", ::j0},
          {"j1", ::j1},
          {"lgamma", ::lgamma},
          {"log", ::log},
          {"log10", ::log10},
          {"log1p", ::log1p},
          {"log2", ::log2},
          {"logb", ::logb},
          {"nearbyint", ::nearbyint},
          {"normcdf", [](double x) { return double(std::erfc(-x / std::sqrt(2.0L)) / 2); }},
          {"normcdfinv", [](double p) { return 0 - M_SQRT2 * inverse_erfc(2 * p); }},
          {"rcbrt", [](double x) { return double(1 / std::cbrt(static_cast<long double>(x))); }},
          {"rint", ::rint},
          {"round", ::round},
          {"rsqrt", [](double x) { return 1 / std::sqrt(x); }},
          {"sin", ::sin},
          {"sinh", ::sinh},
          {"sinpi", sin_pi},
          {"tan", ::tan},
          {"tanh", ::tanh},
          {"tgamma", ::tgamma},
          {"trunc", ::trunc},
          {"y0", ::y0},
          {"y1", ::y1},
      });
}

// The host's own versions of these for doubles are further off than a GPU's.
Unary finer_function(std::string_view name) {
  return function_named<Unary>(name, {{"cbrt", [](double x) { return double(::cbrtl(x)); }},
                                      {"cosh", [](double x) { return double(::coshl(x)); }},
                                      {"exp10", [](double x) { return double(::exp10l(x)); }},
                                      {"log10", [](double x) { return double(::log10l(x)); }},
                                      {"tanh", [](double x) { return double(::tanhl(x)); }}});
}

Binary binary_function(std::string_view name) {
  return function_named<Binary>(
      name, {
                {"atan2", ::atan2},
                {"fdim", ::fdim},
                {"fmod", ::fmod},
                {"hypot", ::hypot},
                {"pow", ::pow},
                {"remainder", ::remainder},
                {"rhypot",
                 [](double x, double y) {
                   return double(1 / std::hypot(static_cast<long double>(x), y));
                 }},
                {"fast_fdivide", approximate_quotient},
                {"fast_pow", [](double x, double y) { return std::exp2(y * std::log2(x)); }},
            });
}

// Of a real number and an int, in this order or the other.
Action serve_with_int(std::string_view name, Type type, const Call& call) {
  const FloatForm form(type);
  if (name == "jn" || name == "yn") {
    return evaluate(signature_of(call, type, {s32, type}),
                    [=, bessel = name == "jn" ? ::jn : ::yn](const Operands& x) {
                      return form.write(int(x.a) < 0 ? NAN : bessel(int(x.a), form.read(x.b)));
                    });
  }
  if (name != "ldexp" && name != "scalbn" && name != "powi") return nullptr;
  return evaluate(signature_of(call, type, {type, s32}),
                  [=, is_power = name == "powi"](const Operands& x) {
                    return form.write(is_power ? std::pow(form.read(x.a), int(x.b))
                                               : std::ldexp(form.read(x.a), int(x.b)));
                  });
}

Action serve_integer_result(std::string_view name, Type type, const Call& call) {
  const FloatForm form(type);
  if (name == "llrint")
    return convert(signature_of(call, s64, {type}), s64, type, Rounding::nearest_even);
  if (name == "llround")
    return convert(signature_of(call, s64, {type}), s64, type, Rounding::nearest_away);
  if (name != "ilogb") return nullptr;
  return evaluate(signature_of(call, s32, {type}), [=](const Operands& x) {
    const double value = form.read(x.a);
    return Bits(value == 0 || std::isnan(value) ? INT_MIN : std::ilogb(value));
  });
}

Action serve_by_bits(std::string_view name, Type type, const Call& call) {
  const FloatForm form(type);
  const Bits sign = form.format.sign();
  if (name == "fabs")
    return evaluate(signature_of(call, type, {type}),
                    [=](const Operands& x) { return x.a & ~sign; });
  if (name == "copysign") {
    return evaluate(signature_of(call, type, {type, type}),
                    [=](const Operands& x) { return (x.a & ~sign) | (x.b & sign); });
  }
  if (name == "nan") {
    return evaluate(signature_of(call, type, {u64}),
                    [=](const Operands&) { return form.write(NAN); });
  }
  if (name != "nextafter") return nullptr;
  return evaluate(signature_of(call, type, {type, type}), [=](const Operands& x) {
    const double from = form.read(x.a), to = form.read(x.b);
    return form.write(form.is_double() ? std::nextafter(from, to)
                                       : std::nextafterf(float(from), float(to)));
  });
}

// norm3d, norm4d, and their reciprocals rnorm3d and rnorm4d.
Action serve_norm(std::string_view name, Type type, const Call& call) {
  const bool is_reciprocal = name.front() == 'r';
  name.remove_prefix(is_reciprocal);
  if (name != "norm3d" && name != "norm4d") return nullptr;
  const std::vector<Type> operands(name == "norm3d" ? 3 : 4, type);
  return evaluate(signature_of(call, type, operands),
                  [=, form = FloatForm(type)](const Operands& x) {
                    long double length = 0;
                    for (const Bits side : {x.a, x.b, x.c, x.d})
                      length = std::hypot(length, form.read(side));
                    return form.write(double(is_reciprocal ? 1 / length : length));
                  });
}

Action serve_unary(Unary function, Type type, const Call& call) {
  const Register argument = signature_of(call, type, {type}).sources[0].where;
  if (type == "f64") return lane_by_lane<double, double>(call.result, {argument}, function);
  return lane_by_lane<float, float>(
      call.result, {argument}, [=](float x) { return with_canonical_nan(float(function(x))); });
}

Action serve_real_function(std::string_view name, Type type, const Call& call) {
  if (name == "fmin" || name == "fmax")
    return float_extreme(signature_of(call, type, {type, type}), type, name == "fmax");
  if (name == "fma" || name == "sqrt") {
    return exact_operation(
        signature_of(call, type, std::vector<Type>(operand_count_of(name), type)), name,
        FloatForm(type));
  }
  if (const Binary function = binary_function(name)) {
    return evaluate(signature_of(call, type, {type, type}),
                    [=, form = FloatForm(type)](const Operands& x) {
                      return form.write(function(form.read(x.a), form.read(x.b)));
                    });
  }
  if (name.substr(0, 5) == "fast_") name.remove_prefix(5);
  if (const Unary finer = finer_function(name); finer && type == "f64") {
    return serve_unary(finer, type, call);
  }
  if (const Unary function = unary_function(name)) return serve_unary(function, type, call);
  for (const auto serve :
       {serve_with_int, serve_integer_result, serve_by_bits, serve_norm, serve_with_pointers}) {
    if (Action served = serve(name, type, call)) return served;
  }
  return nullptr;
}

}  // namespace
}  // namespace cudasim::arithmetic

cudasim::Action cudasim::serve_maths(std::string_view name, const Call& call) {
  constexpr std::string_view prefix = "__nv_";
  if (name.size() < prefix.size() + 2 || name.substr(0, prefix.size()) != prefix) return nullptr;
  name.remove_prefix(prefix.size());
  if (Action served = arithmetic::serve_intrinsic(name, call)) return served;
  if (Action served = arithmetic::serve_real_function(name, types::f64, call)) return served;
  if (name.back() != 'f') return nullptr;
  return arithmetic::serve_real_function(name.substr(0, name.size() - 1), types::f32, call);
}
