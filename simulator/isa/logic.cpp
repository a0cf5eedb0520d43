// Logic and shifts. Unlike C++, PTX defines a shift by the whole width or more.

#include "isa/arithmetic.h"

namespace cudasim::arithmetic {
namespace {

template <class Operation>
Action bitwise(const Signature& signature, Type type, Operation operation) {
  if (type.bits <= 32 && signature.is_plain())
    return vectorised<Word, Word, Word>(signature, operation);
  if (type.bits == 64) return vectorised<Bits, Bits, Bits>(signature, operation);
  return evaluate(signature, [=](const Operands& x) { return operation(x.a, x.b); });
}

Action decode_bitwise(Decoder& decoder, Type type) {
  if (decoder.name() == "not") {
    Signature signature = signature_of(decoder, type, {type});
    signature.sources.push_back({decoder.constant(low_bits(type.bits)), Extension<Bits>(type)});
    return bitwise(signature, type, std::bit_xor<>());
  }
  const Signature signature = signature_of(decoder, type, {type, type});
  if (decoder.name() == "and") return bitwise(signature, type, std::bit_and<>());
  if (decoder.name() == "or") return bitwise(signature, type, std::bit_or<>());
  return bitwise(signature, type, std::bit_xor<>());
}

// Bit 4a + 2b + c of the table is the result for those three bits.
inline Word look_up(Word table, Word a, Word b, Word c) {
  const auto pick = [](Word by, Word if_set, Word if_clear) {
    return (by & if_set) | (~by & if_clear);
  };
  const auto by_c = [&](int row) {
    return pick(c, -(table >> (row + 1) & 1), -(table >> row & 1));
  };
  return pick(a, pick(b, by_c(6), by_c(4)), pick(b, by_c(2), by_c(0)));
}

Action decode_truth_table(Decoder& decoder, Type type) {
  Decoder::require(type == "b32");
  const int join = decoder.take_one_of({"and", "or"});
  if (join < 0) {
    const Word table = Word(decoder.integer(4));
    return vectorised<Word, Word, Word, Word>(
        signature_of(decoder, type, {type, type, type, type}),
        [=](Word a, Word b, Word c) { return look_up(table, a, b, c); });
  }
  return evaluate(signature_of(decoder, type, {type, type, type, type, types::pred}),
                  [=](const Operands& x) {
                    const Word result = look_up(Word(x.d), Word(x.a), Word(x.b), Word(x.c));
                    return result | Bits{join == 0 ? result && x.e : result || x.e} << 32;
                  });
}

template <class T>
Action shift(const Signature& signature, Type type, bool is_left) {
  constexpr Word width = 8 * sizeof(T);
  if (is_left) {
    return vectorised<T, T, Word>(
        signature, [](T a, Word by) { return T(a << (by % width)) & -T(by < width); });
  }
  return vectorised<T, T, Word>(signature, [extend = Extension<T>(type)](T a, Word by) {
    const T fill = -T((a & extend.sign) != 0);
    return (((extend(a) ^ fill) >> (by % width)) & -T(by < width)) ^ fill;
  });
}

Action decode_funnel_shift(Decoder& decoder, Type type) {
  const int direction = decoder.take_one_of({"l", "r"}),
            mode = decoder.take_one_of({"wrap", "clamp"});
  Decoder::require(type == "b32" && direction >= 0 && mode >= 0);
  const Word mask = mode == 0 ? 31 : ~Word{0};
  return vectorised<Word, Word, Word, Word>(
      signature_of(decoder, type, {type, type, u32}),
      [=, is_left = direction == 0](Word low, Word high, Word by) {
        const Word amount = std::min<Word>(by & mask, 32);
        return Word((Bits{high} << 32 | low) >> (is_left ? 32 - amount : amount));
      });
}

}  // namespace

Action decode_logic(Decoder& decoder) {
  if (!is_named(decoder, {"and", "or", "xor", "not", "cnot", "lop3", "shl", "shr", "shf"}))
    return nullptr;
  const Type type = decoder.take_type();
  Decoder::require(type.family != 'f' && !is_pair(type));
  if (decoder.name() == "lop3") return decode_truth_table(decoder, type);
  if (decoder.name() == "shf") return decode_funnel_shift(decoder, type);
  if (decoder.name() == "cnot") {
    return evaluate(signature_of(decoder, type, {type}),
                    [](const Operands& x) { return Bits{x.a == 0}; });
  }
  if (!is_named(decoder, {"shl", "shr"})) return decode_bitwise(decoder, type);
  Decoder::require(type.bits >= 16);
  const Signature signature = signature_of(decoder, type, {type, u32});
  const bool is_left = decoder.name() == "shl";
  return type.bits == 64 ? shift<Bits>(signature, type, is_left)
                         : shift<Word>(signature, type, is_left);
}

}  // namespace cudasim::arithmetic
