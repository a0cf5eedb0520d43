#include <cmath>

#include "isa/floats.h"

namespace cudasim::arithmetic {
namespace {

FloatFormat format_of(Type type) {
  const std::string_view name = type.name.substr(0, type.name.find('x'));
  if (name == "f64") return formats::f64;
  if (name == "f32") return formats::f32;
  if (name == "f16") return formats::f16;
  if (name == "bf16") return formats::bf16;
  if (name == "tf32") return formats::tf32;
  Decoder::require(name == "e4m3" || name == "e5m2");
  return name == "e4m3" ? formats::e4m3 : formats::e5m2;
}

}  // namespace

FloatForm::FloatForm(Type type) : format(format_of(type)) {}

double FloatForm::read(Bits bits) const {
  if (flushes) bits = format.flushed(bits);
  if (is_double()) return bit_cast<double>(bits);
  return format.bits() == 32 ? bit_cast<float>(Word(bits)) : format.value_of(bits);
}

Bits FloatForm::write(double value) const {
  if (is_fraction) value = value > 0 ? std::min(value, 1.0) : 0;
  if (has_floor && value <= 0) value = 0;
  if (is_double()) return flushes ? format.flushed(bit_cast<Bits>(value)) : bit_cast<Bits>(value);
  const Bits bits = format.round(value, rounding, stays_finite);
  // What only a subnormal's coarser steps would round up to a normal number is flushed too.
  const bool is_tiny = flushes && (format.round(2 * value, rounding, false) & ~format.sign()) <
                                      2 * format.smallest_normal();
  return is_tiny ? bits & format.sign() : bits;
}

std::optional<Rounding> take_rounding(Decoder& decoder) {
  const int rounding = decoder.take_one_of({"rn", "rz", "rm", "rp"});
  if (rounding < 0) return std::nullopt;
  return static_cast<Rounding>(rounding);
}

}  // namespace cudasim::arithmetic
