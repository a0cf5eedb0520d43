// atom and red.
#include "isa/atomics.h"

#include <cmath>

#include "isa/memory.h"
#include "isa/small_floats.h"
#include "machine/grid.h"

namespace cudasim {
namespace {

using Bits = std::uint64_t;

template <class Real>
Bits add_reals(Bits a, Bits b, bool flushes) {
  const auto flushed = [=](Real value) {
    return flushes && std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(Real{0}, value)
                                                             : value;
  };
  Real x, y;
  std::memcpy(&x, &a, sizeof x);
  std::memcpy(&y, &b, sizeof y);
  const Real sum = flushed(flushed(x) + flushed(y));
  Bits bits = 0;
  std::memcpy(&bits, &sum, sizeof sum);
  return bits;
}

Bits combine_halves(AtomicOperation::Kind kind, Type type, Bits a, Bits b) {
  const SmallFloat format = type.name[0] == 'b' ? SmallFloat::bf16 : SmallFloat::f16;
  Bits bits = 0;
  for (int shift = 0; shift < type.bits; shift += 16) {
    const double x = widen(format, a >> shift & 0xffff), y = widen(format, b >> shift & 0xffff);
    const double result = kind == AtomicOperation::add   ? x + y
                          : kind == AtomicOperation::min ? std::fmin(x, y)
                                                         : std::fmax(x, y);
    bits |= Bits{narrow(format, result)} << shift;
  }
  return bits;
}

bool is_result_used(const Decoder& decoder) {
  bool is_used = false;
  decoder.statement().for_each_written([&](std::uint32_t result) {
    for (const ptx::Statement& other : decoder.routine.body.statements) {
      other.for_each_read([&](std::uint32_t read) { is_used |= read == result; });
    }
  });
  return is_used;
}

struct Atomic {
  AtomicOperation operation;
  AddressOperand address;
  std::vector<Register> results, values;
  Register replacement;
  Request request;
  Semantics semantics;
  bool draws_number;

  void operator()(Warp& warp, Lanes lanes) const {
    const Addresses addresses = address.in(warp, request.space);
    const std::size_t size = operation.type.bits / 8;
    const auto bits_of = [&](Register operand, int lane) {
      return size == 8 ? warp.get<Bits>(operand, lane)
                       : warp.get<std::uint32_t>(operand, lane) & ~0u >> (32 - 8 * size);
    };
    const auto is_global_for = [&](int lane) {
      return request.space != Space::shared && !is_in_window(addresses[lane], shared_window);
    };
    const bool is_ticket = draws_number && is_global_for(first_lane(lanes));
    if (semantics.releases) release(warp, lanes, request.scope);
    update(warp, lanes, request, addresses, [&](int lane, char* bytes) {
      const bool is_global = is_global_for(lane);
      for (std::size_t i = 0; i < values.size(); ++i, bytes += size) {
        const Bits value = bits_of(values[i], lane), other = bits_of(replacement, lane);
        const auto change = [&](Bits old) { return operation.apply(old, value, other, is_global); };
        const Bits old = size == 8   ? exchange<Bits>(bytes, change)
                         : size == 4 ? exchange<std::uint32_t>(bytes, change)
                                     : exchange<std::uint16_t>(bytes, change);
        if (results.empty()) continue;
        size == 8 ? warp.set(results[i], lane, old)
                  : warp.set(results[i], lane, std::uint32_t(old));
      }
    });
    if (semantics.acquires) acquire(warp, lanes, request.scope);
    if (is_ticket) warp.block.note_ticket(warp);
  }

  // Other host threads run at the same time as a kernel, so this is atomic for real.
  template <class T, class Change>
  static T exchange(char* bytes, Change change) {
    T* value = reinterpret_cast<T*>(bytes);
    T old = __atomic_load_n(value, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(value, &old, T(change(old)), true, __ATOMIC_SEQ_CST,
                                        __ATOMIC_RELAXED))
      continue;
    return old;
  }
};

}  // namespace

AtomicOperation::Kind AtomicOperation::take_kind(Decoder& decoder) {
  const int given =
      decoder.take_one_of({"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"});
  decoder.take("noftz");
  Decoder::require(given >= 0);
  return static_cast<Kind>(given);
}

bool AtomicOperation::exists() const {
  const bool is_half = type != "f32" && type != "f64";
  return type.bits >= 16 && type.bits <= 64 &&
         (type.family != 'f' || kind <= (is_half ? max : add));
}

Bits AtomicOperation::apply(Bits old, Bits value, Bits replacement, bool is_global) const {
  if (type.family == 'f') {
    if (type.bits == 64) return add_reals<double>(old, value, false);
    return type == "f32" ? add_reals<float>(old, value, is_global)
                         : combine_halves(kind, type, old, value);
  }
  // Flipping the sign bit orders signed values as unsigned ones.
  const Bits sign = Bits{type.is_signed()} << (type.bits - 1);
  const bool is_less = (value ^ sign) < (old ^ sign);
  switch (kind) {
    case add:
      return old + value;
    case min:
      return is_less ? value : old;
    case max:
      return is_less ? old : value;
    case inc:
      return old >= value ? 0 : old + 1;
    case dec:
      return old == 0 || old > value ? value : old - 1;
    case bit_and:
      return old & value;
    case bit_or:
      return old | value;
    case bit_xor:
      return old ^ value;
    case compare_and_swap:
      return old == value ? replacement : old;
    case exchange:
      break;
  }
  return value;
}

Action decode_atomic(Decoder& decoder) {
  const bool has_result = decoder.name() == "atom";
  if (!has_result && (decoder.name() != "red" || decoder.statement().has("async"))) return nullptr;
  const Semantics semantics = take_semantics(decoder);
  const Scope scope = decoder.take_scope().value_or(Scope::device);
  const Space space = decoder.take_space();
  decoder.take_cache_hints();
  if (decoder.take_one_of({"v2", "v4", "v8"}) >= 0) decoder.require_architecture(90);
  const AtomicOperation operation{AtomicOperation::take_kind(decoder), decoder.take_type()};
  Decoder::require(operation.exists());
  const Type type = operation.type;

  const std::vector<Register> values = decoder.sources(1 + has_result, type);
  const std::vector<Register> results =
      has_result ? decoder.targets(0, type) : std::vector<Register>();
  Request request{space, std::uint32_t(values.size() * type.bits / 8), AccessKind::atomic, scope};
  Decoder::require(request.size > 0 && request.size <= 16 &&
                   (!has_result || results.size() == values.size()));
  request.is_compare_and_swap = operation.kind == AtomicOperation::compare_and_swap;
  // An exchange whose result is dropped only stores.
  request.may_read_unwritten =
      operation.kind == AtomicOperation::exchange && !is_result_used(decoder);
  const Register replacement =
      request.is_compare_and_swap ? decoder.source(3, type) : values.front();
  const bool counts = type.family != 'f' && (operation.kind == AtomicOperation::add ||
                                             operation.kind == AtomicOperation::inc);
  return action(Atomic{operation, decoder.address(has_result), results, values, replacement,
                       request, semantics, counts && has_result && is_result_used(decoder)});
}

}  // namespace cudasim
