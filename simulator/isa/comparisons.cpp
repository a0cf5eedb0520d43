// Comparing, classifying and choosing: setp, set, testp, selp and slct.

#include <cmath>

#include "isa/floats.h"

namespace cudasim::arithmetic {
namespace {

// A comparison of a and b, which may be joined with a predicate c.
struct Comparison {
  enum Join { none = -1, with_and, with_or, with_xor };

  Relation relation;
  Type type;
  int join;
  std::optional<FloatForm> form;

  Comparison(Decoder& decoder, Type compared)
      : relation(take_relation(decoder)),
        type(compared),
        join(decoder.take_one_of({"and", "or", "xor"})) {
    Decoder::require(type.bits >= 16 && (type.family == 'f' || !is_pair(type)));
    if (type.family == 'f') form.emplace(type).flushes = decoder.take("ftz");
  }

  std::vector<Type> operands() const {
    if (join == none) return {type, type};
    return {type, type, types::pred};
  }

  bool compare(Bits a, Bits b) const {
    return form ? relation.holds(form->read(a), form->read(b))
                : relation.holds(number_in(a, type.is_signed()), number_in(b, type.is_signed()));
  }
  bool compare_halves(const Operands& x, int half) const {
    return compare(x.a >> 16 * half & 0xffff, x.b >> 16 * half & 0xffff);
  }
  Bits joined(bool outcome, Bits c) const {
    return join == with_and ? outcome & c : join == with_or ? outcome | c : outcome ^ c;
  }
};

template <class T>
Action compare_integers(const Signature& signature, Relation relation, Type type) {
  return vectorised<Word, T, T>(signature, [relation, order = Extension<T>(type)](T a, T b) {
    return relation.holds(order.rank(a), order.rank(b));
  });
}

template <class T>
Action compare_floats(const Signature& signature, Relation relation) {
  return vectorised<Word, T, T>(signature, [relation](T a, T b) { return relation.holds(a, b); });
}

Action decode_set_predicate(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Comparison comparison(decoder, type);
  const Signature signature = signature_of(decoder, types::pred, comparison.operands());
  if (comparison.join == Comparison::none && signature.is_plain()) {
    if (!comparison.form) {
      return (type.bits == 64 ? compare_integers<Bits>
                              : compare_integers<Word>)(signature, comparison.relation, type);
    }
    if (type == "f32" && !comparison.form->flushes)
      return compare_floats<float>(signature, comparison.relation);
    if (type == "f64") return compare_floats<double>(signature, comparison.relation);
  }
  return evaluate(signature, [comparison, on_pairs = is_pair(type)](const Operands& x) {
    const bool first = on_pairs ? comparison.compare_halves(x, 0) : comparison.compare(x.a, x.b);
    const bool second = on_pairs ? comparison.compare_halves(x, 1) : !first;
    return comparison.joined(first, x.c) | comparison.joined(second, x.c) << 32;
  });
}

Action decode_set(Decoder& decoder) {
  const Type result = decoder.take_type();
  const Comparison comparison(decoder, decoder.take_type());
  const bool on_pairs = is_pair(comparison.type);
  const Bits truth =
      result.family == 'f' ? FloatForm(result).write(1) : low_bits(on_pairs ? 16 : 64);
  return evaluate(signature_of(decoder, result, comparison.operands()), [=](const Operands& x) {
    if (!on_pairs) return truth * comparison.joined(comparison.compare(x.a, x.b), x.c);
    return truth * (comparison.joined(comparison.compare_halves(x, 0), x.c) |
                    comparison.joined(comparison.compare_halves(x, 1), x.c) << 16);
  });
}

Action decode_float_test(Decoder& decoder) {
  enum Test { finite, infinite, number, not_a_number, normal, subnormal };
  const int test =
      decoder.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  const Type type = decoder.take_type();
  Decoder::require(test >= 0 && (type == "f32" || type == "f64"));
  return evaluate(signature_of(decoder, types::pred, {type}),
                  [test, form = FloatForm(type)](const Operands& x) -> Bits {
                    const double value = form.read(x.a);
                    const bool is_subnormal = form.format.flushed(x.a) != x.a;
                    if (test == finite) return std::isfinite(value);
                    if (test == infinite) return std::isinf(value);
                    if (test == normal) return std::isfinite(value) && !is_subnormal;  // zeros too
                    return test == subnormal ? is_subnormal
                                             : std::isnan(value) == (test == not_a_number);
                  });
}

Action decode_select(Decoder& decoder) {
  const Type type = decoder.take_type();
  Signature signature = signature_of(decoder, type, {type, type, types::pred});
  if (std::exchange(signature.sources[2].where.negated, false))
    std::swap(signature.sources[0], signature.sources[1]);
  const auto choose = [](auto a, auto b, Word predicate) {
    return b ^ ((a ^ b) & -decltype(a)(predicate & 1));
  };
  return type.bits == 64 ? vectorised<Bits, Bits, Bits, Word>(signature, choose)
                         : vectorised<Word, Word, Word, Word>(signature, choose);
}

Action decode_select_by_sign(Decoder& decoder) {
  const Type type = decoder.take_type(), tested = decoder.take_type();
  const Signature signature = signature_of(decoder, type, {type, type, tested});
  if (tested == "s32")
    return evaluate(signature, [](const Operands& x) { return Signed(x.c) >= 0 ? x.a : x.b; });
  FloatForm form(tested);
  form.flushes = decoder.take("ftz");
  return evaluate(signature, [=](const Operands& x) { return form.read(x.c) >= 0 ? x.a : x.b; });
}

}  // namespace

Relation take_relation(Decoder& decoder) {
  // In this order, the bits of the position plus 1 stand for less, equal, greater and unordered.
  int bits = 1 + decoder.take_one_of({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu",
                                      "equ", "leu", "gtu", "neu", "geu"});
  if (bits == 0) {
    constexpr int for_unsigned[] = {0, 1, 3, 4, 6};
    bits = for_unsigned[1 + decoder.take_one_of({"lo", "ls", "hi", "hs"})];
  }
  Decoder::require(bits != 0);
  return {Word(bits & 1), Word(bits >> 1 & 1), Word(bits >> 2 & 1), Word(bits >> 3)};
}

Action decode_comparison(Decoder& decoder) {
  const std::string_view name = decoder.name();
  if (name == "setp") return decode_set_predicate(decoder);
  if (name == "set") return decode_set(decoder);
  if (name == "testp") return decode_float_test(decoder);
  if (name == "selp") return decode_select(decoder);
  return name == "slct" ? decode_select_by_sign(decoder) : nullptr;
}

}  // namespace cudasim::arithmetic
