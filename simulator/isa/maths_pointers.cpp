// Maths functions that take pointers. Their loads and stores are checked like any others.

#include <cmath>

#include "isa/maths.h"
#include "machine/access.h"

namespace cudasim::arithmetic {
namespace {

Request request_for(Type type, AccessKind kind) {
  return {Space::generic, Word(type.bits / 8), kind};
}

void store_results(Warp& warp, Lanes lanes, const Signature::Slot& pointer, Type type,
                   const PerLane<Bits>& values) {
  Addresses addresses{};
  Row words[2] = {};
  for (const int lane : each(lanes)) {
    addresses[lane] = pointer.read(warp, lane);
    set_value_in(words, lane, values[lane]);
  }
  store(warp, lanes, request_for(type, AccessKind::write), addresses, words);
}

using TwoResults = std::pair<double, double> (*)(double a, double b);

// The second result goes through the last argument. The first is returned, or goes through the one
// before.
Action serve_two_results(const Signature& signature, Type type, Type second_type,
                         bool returns_first, TwoResults function) {
  return action([=, form = FloatForm(type)](Warp& warp, Lanes lanes) {
    PerLane<Bits> firsts{}, seconds{};
    for (const int lane : each(lanes)) {
      const Operands x = signature.read(warp, lane);
      const auto [first, second] = function(form.read(x.a), form.read(x.b));
      firsts[lane] = form.write(first);
      seconds[lane] = is_integer(second_type) ? Bits(Signed(second)) : form.write(second);
    }
    if (!returns_first) store_results(warp, lanes, signature.sources[1], type, firsts);
    store_results(warp, lanes, signature.sources.back(), second_type, seconds);
    if (!returns_first) return;
    for (const int lane : each(lanes)) signature.write(warp, lane, firsts[lane]);
  });
}

Action serve_vector_length(const Signature& signature, Type type, bool is_reciprocal) {
  return action([=, form = FloatForm(type)](Warp& warp, Lanes lanes) {
    const Request request = request_for(type, AccessKind::read);
    for (const int lane : each(lanes)) {
      const Operands x = signature.read(warp, lane);
      long double length = 0;
      for (Signed i = 0; i < Signed(x.a); ++i) {
        Addresses addresses{};
        addresses[lane] = x.b + i * request.size;
        Row words[4] = {};
        load(warp, only_lane(lane), request, addresses, words);
        length = std::hypot(length, form.read(value_in<Bits>(words, lane)));
      }
      signature.write(warp, lane, form.write(double(is_reciprocal ? 1 / length : length)));
    }
  });
}

}  // namespace

Action serve_with_pointers(std::string_view name, Type type, const Call& call) {
  using Pair = std::pair<double, double>;
  if (name == "norm" || name == "rnorm")
    return serve_vector_length(signature_of(call, type, {s32, u64}), type, name == "rnorm");
  if (name == "sincos") {
    return serve_two_results(signature_of(call, type, {type, u64, u64}), type, type, false,
                             [](double x, double) { return Pair(std::sin(x), std::cos(x)); });
  }
  if (name == "sincospi") {
    return serve_two_results(signature_of(call, type, {type, u64, u64}), type, type, false,
                             [](double x, double) { return Pair(sin_pi(x), cos_pi(x)); });
  }
  if (name == "modf") {
    return serve_two_results(signature_of(call, type, {type, u64}), type, type, true,
                             [](double x, double) {
                               double whole;
                               const double fraction = std::modf(x, &whole);
                               return Pair(fraction, whole);
                             });
  }
  if (name == "frexp") {
    return serve_two_results(signature_of(call, type, {type, u64}), type, s32, true,
                             [](double x, double) {
                               int exponent = 0;
                               const double fraction = std::frexp(x, &exponent);
                               return Pair(fraction, exponent);
                             });
  }
  if (name != "remquo") return nullptr;
  return serve_two_results(signature_of(call, type, {type, type, u64}), type, s32, true,
                           [](double x, double y) {
                             int quotient = 0;
                             const double remainder = std::remquo(x, y, &quotient);
                             return Pair(remainder, quotient % 8);
                           });
}

}  // namespace cudasim::arithmetic
