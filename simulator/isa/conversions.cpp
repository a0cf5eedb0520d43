// cvt, between any two types of number.

#include <cmath>

#include "isa/floats.h"
#include "isa/halves.h"

namespace cudasim::arithmetic {
namespace {

struct Conversion {
  Type to, from;
  Rounding rounding = Rounding::nearest_even;
  bool makes_whole = false;  // .rni and its like
  bool flushes = false, saturates = false, has_floor = false, stays_finite = false;

  bool has_extras() const { return flushes || saturates || has_floor || stays_finite; }

  FloatForm source_form() const {
    FloatForm form(from);
    form.flushes = flushes && from == "f32" && to != "f16";
    return form;
  }
  FloatForm result_form() const {
    FloatForm form(to);
    form.rounding = rounding;
    form.flushes = flushes && to == "f32";
    form.is_fraction = saturates;
    form.has_floor = has_floor;
    form.stays_finite = stays_finite;
    return form;
  }
};

double whole_number(double value, Rounding rounding) {
  if (rounding == Rounding::toward_zero) return std::trunc(value);
  if (rounding == Rounding::down) return std::floor(value);
  if (rounding == Rounding::nearest_away) return std::round(value);
  return rounding == Rounding::up ? std::ceil(value) : std::nearbyint(value);
}

Word truncated_to_int(float value) {
  const Word is_large = -Word(value >= 0x1p31f), fits = -Word(std::fabs(value) < 0x1p31f);
  const Word whole = std::int32_t(bit_cast<float>(bit_cast<Word>(value) & fits));
  return whole | is_large >> 1 | Word(value <= -0x1p31f) << 31;
}

// These are vectorised.
Action common_conversion(const Signature& signature, const Conversion& conversion) {
  const Type to = conversion.to, from = conversion.from;
  if (conversion.has_extras()) return nullptr;
  if (to == "s32" && from == "f32" && conversion.rounding == Rounding::toward_zero) {
    return vectorised<Word, float>(signature, [](float a) { return truncated_to_int(a); });
  }
  if (conversion.makes_whole || conversion.rounding != Rounding::nearest_even) return nullptr;
  if (to == "f32" && from == "f16")
    return vectorised<float, Word>(signature, [](Word a) { return half_to_float(a); });
  if (to == "f32" && from == "bf16")
    return vectorised<Word, Word>(signature, [](Word a) { return a << 16; });
  if (to == "f16" && from == "f32")
    return vectorised<Word, Word>(signature, [](Word a) { return float_to_half(a); });
  if (to == "bf16" && from == "f32")
    return vectorised<Word, Word>(signature, [](Word a) { return float_to_bfloat(a); });
  if (to == "f32" && from == "s32")
    return vectorised<float, std::int32_t>(signature, [](std::int32_t a) { return float(a); });
  if (to == "f32" && from == "u32")
    return vectorised<float, Word>(signature, [](Word a) { return float(a); });
  if (to == "f64" && from == "f32")
    return vectorised<double, float>(signature, [](float a) { return double(a); });
  if (to == "f32" && from == "f64")
    return vectorised<float, double>(signature, [](double a) { return float(a); });
  return nullptr;
}

Action between_integers(const Signature& signature, const Conversion& conversion) {
  const Type to = conversion.to, from = conversion.from;
  if (conversion.saturates) {
    return evaluate(signature, [=](const Operands& x) {
      return clamp_to(to.bits, to.is_signed(), number_in(x.a, from.is_signed()));
    });
  }
  if (from.bits == 64 && to.bits == 64)
    return evaluate(signature, [](const Operands& x) { return x.a; });

  // The high row of a 64-bit register is filled by the sign of the result's C++ type.
  const Extension<Word> first(std::min(from.bits, 32), from.is_signed()),
      then(std::min(to.bits, 32), to.is_signed());
  const auto extend = [=](Word a) { return then(first(a)); };
  return (to.bits == 64 ? from : to).is_signed() ? vectorised<std::int32_t, Word>(signature, extend)
                                                 : vectorised<Word, Word>(signature, extend);
}

// It saturates. Which integer a NaN becomes depends on whether either type has 64 bits.
Formula float_to_integer(const Conversion& conversion) {
  const Type to = conversion.to;
  const Bits for_nan = to.bits == 64 || conversion.from.bits == 64 ? Bits{1} << (to.bits - 1) : 0;
  const double end = std::ldexp(1, to.bits - to.is_signed()), least = to.is_signed() ? -end : 0;
  return [=, form = conversion.source_form(), rounding = conversion.rounding](const Operands& x) {
    const double value = std::max(whole_number(form.read(x.a), rounding), least);
    if (std::isnan(value)) return for_nan;
    if (value >= end) return low_bits(to.bits - to.is_signed());
    return value < 0 ? Bits(Signed(value)) : Bits(value);
  };
}

Formula integer_to_float(const Conversion& conversion) {
  return [form = conversion.result_form(),
          is_signed = conversion.from.is_signed()](const Operands& x) {
    double value = is_signed ? double(Signed(x.a)) : double(x.a);
    if (std::fabs(value) < 0x1p53) return form.write(value);

    const Wide error = number_in(x.a, is_signed) - Wide(value);
    const Rounding toward_error = error > 0 ? Rounding::up : Rounding::down;
    // For a narrower float, an odd double stands for all that is between its neighbours.
    const bool moves = form.is_double() ? form.rounding == toward_error ||
                                              (form.rounding == Rounding::toward_zero &&
                                               (error > 0) == (value < 0))
                                        : bit_cast<Bits>(value) % 2 == 0;
    if (error != 0 && moves) value = std::nextafter(value, error > 0 ? HUGE_VAL : -HUGE_VAL);
    return form.write(value);
  };
}

// A NaN on its way to or from a double keeps its sign, and as much of its fraction as fits.
Bits moved_nan(Bits nan, FloatFormat from, FloatFormat to) {
  const Bits fraction = nan << (64 - from.fraction_bits) >> (64 - to.fraction_bits);
  return (nan & from.sign() ? to.sign() : 0) | (to.largest() + 1) | to.quiet_bit() | fraction;
}

// cvt.rna.tf32 is integer arithmetic on a GPU, which shows in what becomes of a NaN.
Formula to_nearest_tf32(bool stays_finite) {
  return [=](const Operands& x) {
    constexpr Bits last_place = 0x2000;
    const auto is_finite = [](Bits bits) {
      return (bits & low_bits(31)) <= formats::f32.largest();
    };
    const Bits rounded = (is_finite(x.a) ? x.a + last_place / 2 : x.a) & -last_place;
    return stays_finite && !is_finite(rounded) ? rounded - last_place : rounded;
  };
}

Formula between_floats(const Conversion& conversion) {
  const FloatForm from = conversion.source_form(), to = conversion.result_form();
  const int unused = conversion.to == "tf32" ? 32 - to.format.bits() : 0;
  if (unused && to.rounding == Rounding::nearest_away) return to_nearest_tf32(to.stays_finite);
  const bool keeps_nan = (from.is_double() || to.is_double()) && !to.is_fraction;
  Formula one = [=, makes_whole = conversion.makes_whole](const Operands& x) {
    if (keeps_nan && from.format.is_nan(x.a)) {
      return moved_nan(from.flushes ? from.format.canonical_nan() : x.a, from.format, to.format);
    }
    const double value = from.read(x.a);
    return to.write(makes_whole ? whole_number(value, to.rounding) : value) << unused;
  };
  if (!is_pair(conversion.to)) return one;

  // A pair is made from another pair, or from two floats, the first of which goes in the high half.
  return [=, from_pair = is_pair(conversion.from), width = from.format.bits()](const Operands& x) {
    const Bits high = from_pair ? x.a >> width : x.a, low = from_pair ? x.a & low_bits(width) : x.b;
    return one({high, 0, 0, 0, 0}) << to.format.bits() | one({low, 0, 0, 0, 0});
  };
}

Action run_conversion(const Signature& signature, const Conversion& conversion) {
  if (Action common = common_conversion(signature, conversion)) return common;
  const bool to_integer = is_integer(conversion.to), from_integer = is_integer(conversion.from);
  if (to_integer && from_integer) return between_integers(signature, conversion);
  return evaluate(signature, to_integer     ? float_to_integer(conversion)
                             : from_integer ? integer_to_float(conversion)
                                            : between_floats(conversion));
}

// Two saturated integers go in the low bits, and the rest is filled from a third operand.
Action decode_pack(Decoder& decoder) {
  const int type = decoder.take_one_of({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  Decoder::require(type >= 0 && decoder.take("sat") && decoder.take("s32"));
  const int bits = 2 << type / 2;
  Decoder::require(bits == 16 || decoder.take("b32"));
  return evaluate(signature_of(decoder, u32, std::vector<Type>(bits == 16 ? 2 : 3, s32)),
                  [=](const Operands& x) {
                    const auto field = [&](Bits operand) {
                      return clamp_to(bits, type % 2, Signed(operand)) & low_bits(bits);
                    };
                    return (x.c << bits | field(x.a)) << bits | field(x.b);
                  });
}

}  // namespace

Action convert(const Signature& signature, Type to, Type from, Rounding rounding) {
  return run_conversion(signature, {to, from, rounding, is_integer(to)});
}

Action decode_conversion(Decoder& decoder) {
  if (decoder.name() != "cvt") return nullptr;
  if (decoder.take("pack")) return decode_pack(decoder);

  Conversion conversion{decoder.take_type(), decoder.take_type()};
  const Type to = conversion.to, from = conversion.from;
  for (const Type& type : {to, from}) {
    Decoder::require(type.family == 'f' || (is_integer(type) && !is_pair(type) && type.bits >= 8));
    if (type == "tf32") decoder.require_architecture(80);
    if (type == "e4m3x2" || type == "e5m2x2") decoder.require_architecture(89);
  }
  Decoder::require(is_pair(to) ? from.family == 'f' : !is_pair(from));

  const int whole = decoder.take_one_of({"rni", "rzi", "rmi", "rpi"});
  conversion.makes_whole = whole >= 0;
  conversion.rounding = whole >= 0 ? static_cast<Rounding>(whole)
                        : decoder.take("rna")
                            ? Rounding::nearest_away
                            : take_rounding(decoder).value_or(Rounding::nearest_even);
  conversion.flushes = decoder.take("ftz");
  conversion.saturates = decoder.take("sat");
  conversion.has_floor = decoder.take("relu");
  conversion.stays_finite = decoder.take("satfinite");
  const std::vector<Type> operands(is_pair(to) && !is_pair(from) ? 2 : 1, from);
  return run_conversion(signature_of(decoder, to, operands), conversion);
}

}  // namespace cudasim::arithmetic
