// The operations whose results IEEE 754 fixes, in each direction of rounding.

#include <cfenv>
#include <cmath>

#include "isa/floats.h"

namespace cudasim::arithmetic {
namespace {

using ExactOperation = double (*)(double a, double b, double c);

// Rounding a * b + c to the nearest double could land on a tie of the narrower format. An inexact
// result is made odd instead, which no tie is.
double narrow_fused(double a, double b, double c) {
  const double product = a * b, sum = product + c, part = sum - product;
  const double error = (product - (sum - part)) + (c - part);
  if (error == 0 || !std::isfinite(sum) || bit_cast<Bits>(sum) % 2) return sum;
  return std::nextafter(sum, error * HUGE_VAL);
}

ExactOperation operation_named(std::string_view name, const FloatForm& form) {
  if (name == "add") return [](double a, double b, double) { return a + b; };
  if (name == "sub") return [](double a, double b, double) { return a - b; };
  if (name == "mul") return [](double a, double b, double) { return a * b; };
  if (name == "div") return [](double a, double b, double) { return a / b; };
  if (name == "rcp") return [](double a, double, double) { return 1 / a; };
  if (name == "sqrt") return [](double a, double, double) { return std::sqrt(a); };
  if (!form.is_double() && form.rounding == Rounding::nearest_even) return narrow_fused;
  return [](double a, double b, double c) { return std::fma(a, b, c); };
}

// Rounding twice in one direction is the same as rounding once.
double in_direction(Rounding rounding, ExactOperation operation, double a, double b, double c) {
  if (rounding == Rounding::nearest_even) return operation(a, b, c);
  const int before = std::fegetround();
  std::fesetround(rounding == Rounding::up     ? FE_UPWARD
                  : rounding == Rounding::down ? FE_DOWNWARD
                                               : FE_TOWARDZERO);
  const volatile ExactOperation unmovable = operation;
  const volatile double result = unmovable(a, b, c);
  std::fesetround(before);
  return result;
}

// Processors differ in which NaN they give. For doubles a GPU passes an operand's on.
double with_gpu_nan(double result, double a, double b = 0, double c = 0) {
  constexpr Bits quiet = formats::f64.quiet_bit(), invalid = Bits{0xfff8} << 48;
  const double passed_on = b != b ? b : c != c ? c : a;
  const Bits nan = passed_on != passed_on ? bit_cast<Bits>(passed_on) | quiet : invalid;
  return result != result ? bit_cast<double>(nan) : result;
}
float with_gpu_nan(float result, float, float = 0, float = 0) { return with_canonical_nan(result); }

template <class T>
Action native_operation(const Signature& signature, std::string_view name) {
  if (name == "add")
    return vectorised<T, T, T>(signature, [](T a, T b) { return with_gpu_nan(a + b, a, b); });
  if (name == "sub")
    return vectorised<T, T, T>(signature, [](T a, T b) { return with_gpu_nan(a - b, a, b); });
  if (name == "mul")
    return vectorised<T, T, T>(signature, [](T a, T b) { return with_gpu_nan(a * b, a, b); });
  if (name == "div")
    return vectorised<T, T, T>(signature, [](T a, T b) { return with_gpu_nan(a / b, a, b); });
  if (name == "rcp") return vectorised<T, T>(signature, [](T a) { return with_gpu_nan(1 / a, a); });
  if (name == "sqrt")
    return vectorised<T, T>(signature, [](T a) { return with_gpu_nan(std::sqrt(a), a); });
  return vectorised<T, T, T, T>(
      signature, [](T a, T b, T c) { return with_gpu_nan(std::fma(a, b, c), a, b, c); });
}

}  // namespace

Action exact_operation(const Signature& signature, std::string_view name, const FloatForm& form,
                       bool on_pairs) {
  if (form.is_plain()) {
    if (form.format.bits() == 32) return native_operation<float>(signature, name);
    if (form.is_double()) return native_operation<double>(signature, name);
  }
  const Formula formula = [form, operation = operation_named(name, form)](const Operands& x) {
    const double a = form.read(x.a), b = form.read(x.b), c = form.read(x.c);
    return form.write(with_gpu_nan(in_direction(form.rounding, operation, a, b, c), a, b, c));
  };
  return evaluate(signature, on_pairs ? on_both_halves(formula) : formula);
}

}  // namespace cudasim::arithmetic
