// The two ways to run what only computes from registers: a formula on 64-bit operands, which is
// short to write and quick to build, and for the most used instructions a vectorised loop.
#pragma once

#include <functional>

#include "isa/float_format.h"
#include "isa/lanewise.h"

namespace cudasim::arithmetic {

using Word = std::uint32_t;
using Signed = std::int64_t;
using Wide = __int128;

inline constexpr Type s32{"s32", 's', 32}, u32{"u32", 'u', 32}, s64{"s64", 's', 64},
    u64{"u64", 'u', 64};

inline bool is_integer(Type type) { return type.family == 's' || type.family == 'u'; }
inline bool is_pair(Type type) { return type.name.substr(type.name.size() - 2) == "x2"; }

// The low bits of a value as a number, extended by their sign or with zeros.
template <class T>
struct Extension {
  T mask, sign;

  Extension(int bits, bool is_signed) : mask(T(low_bits(bits))), sign(T(is_signed) << (bits - 1)) {}
  explicit Extension(Type type) : Extension(type.bits, type.is_signed()) {}
  T operator()(T value) const { return ((value & mask) ^ sign) - sign; }
  T rank(T value) const { return (value & mask) ^ sign; }  // sorts as the number does
};

// The number that an operand, once extended, stands for.
inline Wide number_in(Bits operand, bool is_signed) {
  return is_signed ? Wide{Signed(operand)} : Wide{operand};
}
Bits clamp_to(int bits, bool is_signed, Wide number);

// Each is extended to 64 bits as its type says. Those that the instruction lacks are 0.
struct Operands {
  Bits a, b, c, d, e;
};

// The result is cut to its type. The predicate q of a target p|q is in bit 32.
using Formula = std::function<Bits(const Operands&)>;

// Applies a formula to the low halves of 32-bit operands, and then to the high ones.
Formula on_both_halves(const Formula& formula, bool is_signed = false);

struct Signature {
  struct Slot {
    Register where;
    Extension<Bits> extend;

    Bits read(const Warp& warp, int lane) const {
      const Bits bits =
          extend.mask >> 32 ? warp.get<Bits>(where, lane) : warp.get<Word>(where, lane);
      return extend(bits);
    }
  };

  Slot target;
  std::vector<Slot> sources{};
  std::optional<Register> second_target{};

  // For instructions of numbers alone that need more than a formula.
  Operands read(const Warp& warp, int lane) const;
  void write(Warp& warp, int lane, Bits result) const;
  bool is_plain() const;  // with one target, and no negated source
};

Signature signature_of(Decoder& decoder, Type result, const std::vector<Type>& operands);
Signature signature_of(const Call& call, Type result, const std::vector<Type>& operands);

Action evaluate(const Signature& signature, const Formula& formula);

// `compute` is given the operands as they lie in their rows, so the high bits of narrow ones mean
// nothing.
template <class Result, class... Sources, class Compute>
Action vectorised(const Signature& signature, Compute compute) {
  Decoder::require(signature.is_plain());
  std::array<Register, sizeof...(Sources)> sources;
  for (std::size_t i = 0; i < sources.size(); ++i) sources[i] = signature.sources[i].where;
  return lanewise<Result, Sources...>(signature.target.where, sources, compute);
}

}  // namespace cudasim::arithmetic
