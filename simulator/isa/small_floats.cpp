#include "isa/small_floats.h"

#include "isa/float_format.h"

namespace cudasim {
namespace {

// Calls `use` with a constant format, so that each call compiles to a few instructions, and with
// the number of unused bits below it.
template <class Use>
auto with_small_format(SmallFloat format, Use use) {
  namespace formats = arithmetic::formats;
  if (format == SmallFloat::f16) return use(formats::f16, 0);
  if (format == SmallFloat::bf16) return use(formats::bf16, 0);
  if (format == SmallFloat::tf32) return use(formats::tf32, 32 - formats::tf32.bits());
  return use(format == SmallFloat::e4m3 ? formats::e4m3 : formats::e5m2, 0);
}

}  // namespace

[[gnu::flatten]] float widen(SmallFloat format, std::uint32_t bits) {
  return with_small_format(format, [=](arithmetic::FloatFormat layout, int unused) {
    return float(layout.value_of(bits >> unused));
  });
}

[[gnu::flatten]] std::uint32_t narrow(SmallFloat format, double value, Rounding rounding,
                                      bool saturate) {
  return with_small_format(format, [=](arithmetic::FloatFormat layout, int unused) {
    return std::uint32_t(layout.round(value, rounding, saturate) << unused);
  });
}

}  // namespace cudasim
