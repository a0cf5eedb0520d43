// Arithmetic on floats of 16, 32 and 64 bits, and on pairs of the smallest.

#include "isa/floats.h"

#include <cmath>

#include "isa/halves.h"

namespace cudasim::arithmetic {
namespace {

bool has_float_type(const ptx::Statement& statement) {
  const std::initializer_list<std::string_view> names = {"f32",   "f64",  "f16",
                                                         "f16x2", "bf16", "bf16x2"};
  return std::any_of(names.begin(), names.end(),
                     [&](std::string_view name) { return statement.has(name); });
}

// A NaN loses to any number, unless .NaN says that it wins. -0 is less than +0.
Formula extreme_formula(const FloatForm& form, bool is_max, bool nan_wins, bool joins_signs) {
  return [=](const Operands& x) {
    double a = form.read(x.a), b = form.read(x.b);
    if (std::isnan(a) && std::isnan(b)) return form.write(a + b);
    if (nan_wins && (std::isnan(a) || std::isnan(b))) return form.format.canonical_nan();
    if (joins_signs) a = std::fabs(a), b = std::fabs(b);
    const bool a_is_less = a < b || (a == b && std::signbit(a));
    const Bits chosen =
        form.write(std::isnan(b) || (!std::isnan(a) && a_is_less != is_max) ? a : b);
    return joins_signs ? chosen | ((x.a ^ x.b) & form.format.sign()) : chosen;
  };
}

// A GPU's approximations are within a stated error of these. Their very bits are not documented.
Formula approximation(std::string_view name, const FloatForm& form) {
  double (*function)(double) = nullptr;
  if (name == "rcp") function = [](double a) { return 1 / a; };
  if (name == "rsqrt") function = [](double a) { return 1 / std::sqrt(a); };
  if (name == "sqrt") function = std::sqrt;
  if (name == "sin") function = std::sin;
  if (name == "cos") function = std::cos;
  if (name == "lg2") function = std::log2;
  if (name == "ex2") function = std::exp2;
  if (name == "tanh") function = std::tanh;
  Decoder::require(function);
  // With .ftz, doubles are taken and given by their high words alone.
  const bool is_coarse = form.is_double() && form.flushes;
  const Bits kept = ~low_bits(is_coarse ? 32 : 0);
  return [=](const Operands& x) {
    const double result = function(form.read(x.a & kept));
    return (is_coarse && std::isnan(result) ? form.format.canonical_nan() : form.write(result)) &
           kept;
  };
}

// add, sub and mul of f16 or f16x2 are all run as fma.
Action half_operation(Decoder& decoder, Signature signature) {
  const auto constant = [&](Word pair) {
    return Signature::Slot{decoder.constant(pair), signature.target.extend};
  };
  constexpr Word ones = 0x3c003c00, signs = 0x80008000;
  std::vector<Signature::Slot>& sources = signature.sources;
  if (decoder.name() == "add") sources = {sources[1], constant(ones), sources[0]};
  if (decoder.name() == "sub") sources = {sources[1], constant(ones | signs), sources[0]};
  if (decoder.name() == "mul") sources.push_back(constant(signs));
  const int halves = signature.target.extend.mask >> 16 ? 2 : 1;
  return action([=, target = signature.target.where](Warp& warp, Lanes lanes) {
    const Row &a = *warp.rows(sources[0].where), &b = *warp.rows(sources[1].where),
              &c = *warp.rows(sources[2].where);
    Row results{};
    for (int shift = 0; shift < 16 * halves; shift += 16) {
      for (int lane = 0; lane < warp_size; ++lane) {
        results[lane] |= fused_halves(a[lane] >> shift, b[lane] >> shift, c[lane] >> shift)
                         << shift;
      }
    }
    warp.write_rows(target, lanes, &results, false, false);
  });
}

Formula take_formula(Decoder& decoder, const FloatForm& form) {
  const Bits sign = form.format.sign();
  if (decoder.name() == "copysign") {
    return [=](const Operands& x) { return (x.a & sign) | (x.b & ~sign); };
  }
  if (is_named(decoder, {"abs", "neg"})) {
    return [=, negates = decoder.name() == "neg"](const Operands& x) {
      if (form.is_double() && form.format.is_nan(x.a)) return x.a | form.format.quiet_bit();
      return form.write(form.read(negates ? x.a ^ sign : x.a & ~sign));
    };
  }
  if (is_named(decoder, {"min", "max"})) {
    const bool nan_wins = decoder.take("NaN"), joins_signs = decoder.take("xorsign");
    Decoder::require(!joins_signs || decoder.take("abs"));
    if (joins_signs) decoder.require_architecture(86);
    return extreme_formula(form, decoder.name() == "max", nan_wins, joins_signs);
  }
  Decoder::require(decoder.take("approx"));
  if (decoder.name() != "div") return approximation(decoder.name(), form);
  return [=](const Operands& x) {
    return form.write(approximate_quotient(form.read(x.a), form.read(x.b)));
  };
}

}  // namespace

int operand_count_of(std::string_view name) {
  if (name == "fma" || name == "mad") return 3;
  for (const std::string_view binary : {"add", "sub", "mul", "div", "min", "max", "copysign"}) {
    if (name == binary) return 2;
  }
  return 1;
}

// It multiplies by a reciprocal, which is 0 where it would be subnormal.
double approximate_quotient(double a, double b) {
  return std::fabs(b) > 0x1p126 ? a * (0 / b) : a / b;
}

Action float_extreme(const Signature& signature, Type type, bool is_max) {
  if (type != "f32")
    return evaluate(signature, extreme_formula(FloatForm(type), is_max, false, false));
  return vectorised<Word, Word, Word>(signature, [flip = -Word(is_max)](Word a, Word b) {
    constexpr Word magnitude = 0x7fffffff, infinity = 0x7f800000;
    const auto is_nan = [](Word x) { return -Word((x & magnitude) > infinity); };
    const auto rank = [&](Word x) { return (x ^ (-(x >> 31) | ~magnitude) ^ flip) | is_nan(x); };
    const Word chosen = rank(a) < rank(b) ? a : b;
    return is_nan(chosen) ? magnitude : chosen;
  });
}

Action decode_float(Decoder& decoder) {
  const bool may_be_exact =
      is_named(decoder, {"add", "sub", "mul", "fma", "mad", "div", "rcp", "sqrt"});
  const bool is_mine =
      may_be_exact || is_named(decoder, {"min", "max", "abs", "neg", "copysign", "rsqrt", "sin",
                                         "cos", "lg2", "ex2", "tanh"});
  if (!is_mine || !has_float_type(decoder.statement())) return nullptr;

  const std::string_view name = decoder.name();
  const Type type = decoder.take_type();
  const Signature signature =
      signature_of(decoder, type, std::vector<Type>(operand_count_of(name), type));
  FloatForm form(type);
  form.flushes = decoder.take("ftz");
  if (may_be_exact && !decoder.statement().has("approx")) {
    if (name == "div") decoder.take("full");
    form.rounding = take_rounding(decoder).value_or(Rounding::nearest_even);
    form.is_fraction = decoder.take("sat");
    form.has_floor = form.format.bits() == 16 && decoder.take("relu");
    if ((type == "f16" || type == "f16x2") && form.is_plain() &&
        is_named(decoder, {"add", "sub", "mul", "fma"})) {
      return half_operation(decoder, signature);
    }
    return exact_operation(signature, name, form, is_pair(type));
  }
  if (is_named(decoder, {"min", "max"}) && !is_pair(type) && !form.flushes &&
      !decoder.has_modifiers_left()) {
    return float_extreme(signature, type, name == "max");
  }
  if (is_named(decoder, {"abs", "neg"}) && type == "f32" && !form.flushes) {
    const Word sign = Word(form.format.sign()), kept = name == "abs" ? ~sign : ~Word{0};
    return vectorised<float, Word>(
        signature, [=](Word a) { return with_canonical_nan(bit_cast<float>((a ^ sign) & kept)); });
  }
  const Formula formula = take_formula(decoder, form);
  return evaluate(signature, is_pair(type) ? on_both_halves(formula) : formula);
}

}  // namespace cudasim::arithmetic
