#include "isa/formula.h"

namespace cudasim::arithmetic {
namespace {

PerLane<Bits> read_all(const Signature::Slot slot, const Warp& warp) {
  const Row* low = warp.rows(slot.where);
  const Row* high = low + (slot.extend.mask >> 63);
  const Bits flip = slot.where.negated;
  PerLane<Bits> values;
  for (int lane = 0; lane < warp_size; ++lane) {
    values[lane] = slot.extend((Bits{(*high)[lane]} << 32 | (*low)[lane]) ^ flip);
  }
  return values;
}

}  // namespace

Bits clamp_to(int bits, bool is_signed, Wide number) {
  const Wide most = low_bits(bits - is_signed);
  return Bits(std::clamp(number, is_signed ? -most - 1 : 0, most));
}

Formula on_both_halves(const Formula& formula, bool is_signed) {
  return [formula, half = Extension<Bits>(16, is_signed)](const Operands& x) {
    const Bits low = formula({half(x.a), half(x.b), half(x.c), 0, 0});
    const Bits high = formula({half(x.a >> 16), half(x.b >> 16), half(x.c >> 16), 0, 0});
    return high << 16 | (low & 0xffff);
  };
}

Operands Signature::read(const Warp& warp, int lane) const {
  const std::size_t count = sources.size();
  const auto at = [&](std::size_t i) { return i < count ? sources[i].read(warp, lane) : 0; };
  return {at(0), at(1), at(2), at(3), at(4)};
}

void Signature::write(Warp& warp, int lane, Bits result) const {
  if (target.where.bits > 32) {
    warp.set(target.where, lane, target.extend(result));
  } else {
    warp.set(target.where, lane, Word(target.extend(result)));
  }
}

bool Signature::is_plain() const {
  const auto is_negated = [](const Slot& source) { return source.where.negated; };
  return !second_target && std::none_of(sources.begin(), sources.end(), is_negated);
}

Signature signature_of(Decoder& decoder, Type result, const std::vector<Type>& operands) {
  Decoder::require(decoder.operand_count() == 1 + operands.size() && result.bits <= 64);
  const std::vector<Register> targets = decoder.targets(0, result);
  const bool may_have_two = decoder.name() == "setp" || decoder.name() == "lop3";
  Decoder::require(targets.size() == 1 || (targets.size() == 2 && may_have_two));
  Signature signature{{targets[0], Extension<Bits>(result)}};
  if (targets.size() == 2) signature.second_target = targets[1];
  for (const Type& type : operands) {
    Decoder::require(type.bits <= 64);
    const Register source = decoder.source(1 + signature.sources.size(), type);
    signature.sources.push_back({source, Extension<Bits>(type)});
  }
  return signature;
}

Signature signature_of(const Call& call, Type result, const std::vector<Type>& operands) {
  Decoder::require(call.arguments.size() == operands.size());
  Signature signature{{call.result, Extension<Bits>(result)}};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    Decoder::require(8 * int(call.sizes[i]) >= operands[i].bits);
    signature.sources.push_back({call.arguments[i], Extension<Bits>(operands[i])});
  }
  return signature;
}

// Only the formula is worked out lane by lane. Rows are read and written whole.
Action evaluate(const Signature& signature, const Formula& formula) {
  return action([=](Warp& warp, Lanes lanes) {
    static constexpr PerLane<Bits> zeros{};
    PerLane<Bits> columns[5], results{};
    const Bits* of[5];
    for (std::size_t i = 0; i < std::size(of); ++i) {
      const bool is_given = i < signature.sources.size();
      if (is_given) columns[i] = read_all(signature.sources[i], warp);
      of[i] = is_given ? columns[i].data() : zeros.data();
    }
    for (const int lane : each(lanes)) {
      results[lane] = formula({of[0][lane], of[1][lane], of[2][lane], of[3][lane], of[4][lane]});
    }
    const Extension<Bits> extend = signature.target.extend;
    warp.write<Bits>(signature.target.where, lanes,
                     [&](int lane) { return extend(results[lane]); });
    if (!signature.second_target) return;
    warp.write<Word>(*signature.second_target, lanes,
                     [&](int lane) { return Word(results[lane] >> 32 & 1); });
  });
}

}  // namespace cudasim::arithmetic
