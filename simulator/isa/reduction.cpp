#include "isa/reduction.h"

#include <cmath>

#include "isa/small_floats.h"

namespace cudasim {
namespace {

std::uint64_t reduce_integers(const Reduction& how, std::uint64_t old, std::uint64_t brought) {
  const std::uint64_t sign = std::uint64_t{how.type.is_signed()} << (how.type.bits - 1);
  const bool is_less = (old ^ sign) < (brought ^ sign);
  switch (how.operation) {
    case Reduction::add:
      return old + brought;
    case Reduction::min:
      return is_less ? old : brought;
    case Reduction::max:
      return is_less ? brought : old;
    case Reduction::increment:
      return is_less ? old + 1 : 0;
    case Reduction::decrement:
      return old == 0 || old > brought ? brought : old - 1;
    case Reduction::bit_and:
      return old & brought;
    case Reduction::bit_or:
      return old | brought;
    default:
      return old ^ brought;
  }
}

std::uint64_t reduce_halves(const Reduction& how, std::uint32_t old, std::uint32_t brought) {
  const SmallFloat format = how.type == "f16" ? SmallFloat::f16 : SmallFloat::bf16;
  const double a = widen(format, old), b = widen(format, brought);
  if (how.operation == Reduction::add) return narrow(format, a + b);
  if (a == b) return how.operation == Reduction::min ? old | brought : old & brought;  // -0 < +0
  return narrow(format, how.operation == Reduction::min ? std::fmin(a, b) : std::fmax(a, b));
}

template <class Float>
void add_in_place(char* memory, const char* brought) {
  Float a, b;
  std::memcpy(&a, memory, sizeof a);
  std::memcpy(&b, brought, sizeof b);
  a += b;
  std::memcpy(memory, &a, sizeof a);
}

}  // namespace

Reduction::Operation Reduction::take_operation(Decoder& decoder) {
  const int operation =
      decoder.take_one_of({"add", "min", "max", "inc", "dec", "and", "or", "xor"});
  Decoder::require(operation >= 0);
  return static_cast<Operation>(operation);
}

bool Reduction::exists() const {
  const bool is_half = type == "f16" || type == "bf16";
  const bool is_integer = type.family != 'f' && type.bits >= 32;
  if (operation == add)
    return is_half || type == "f32" || type == "f64" || (is_integer && type != "s64");
  if (operation == min || operation == max) return is_half || is_integer;
  return operation == increment || operation == decrement ? type == "u32" : is_integer;
}

void Reduction::apply(char* memory, const char* brought, std::size_t size) const {
  const std::size_t width = type.bits / 8;
  for (const char* end = memory + size; memory < end; memory += width, brought += width) {
    if (type.family == 'f' && width > 2) {
      (width == 4 ? add_in_place<float> : add_in_place<double>)(memory, brought);
      continue;
    }
    std::uint64_t a = 0, b = 0;
    std::memcpy(&a, memory, width);
    std::memcpy(&b, brought, width);
    a = type.family == 'f' ? reduce_halves(*this, a, b) : reduce_integers(*this, a, b);
    std::memcpy(memory, &a, width);
  }
}

}  // namespace cudasim
