// Dot products of bytes, and the video instructions, on whole registers: one with a selector such
// as %r1.b0 is refused.

#include "isa/arithmetic.h"

namespace cudasim::arithmetic {
namespace {

Signed element_of(Bits word, int index, int bits, Type type) {
  return Signed(Extension<Bits>(bits, type.is_signed())(word >> index * bits));
}

Type take_word_type(Decoder& decoder) {
  const Type type = decoder.take_type();
  Decoder::require(type == "u32" || type == "s32");
  return type;
}

Action decode_dot_product(Decoder& decoder) {
  const int count = decoder.name() == "dp4a" ? 4 : 2;
  const int half = count == 4 ? 0 : decoder.take_one_of({"lo", "hi"});
  Decoder::require(half >= 0);
  const Type a_type = take_word_type(decoder), b_type = take_word_type(decoder);
  return evaluate(signature_of(decoder, u32, {u32, u32, u32}), [=](const Operands& x) {
    Bits sum = x.c;
    for (int i = 0; i < count; ++i) {
      sum += element_of(x.a, i, 32 / count, a_type) * element_of(x.b, 2 * half + i, 8, b_type);
    }
    return sum;
  });
}

using VideoOperation = std::function<Signed(Signed, Signed)>;

VideoOperation take_video_operation(Decoder& decoder, std::string_view name) {
  if (name == "vadd") return std::plus<>();
  if (name == "vsub") return std::minus<>();
  if (name == "vabsdiff") return [](Signed a, Signed b) { return std::abs(a - b); };
  if (name == "vmin") return [](Signed a, Signed b) { return std::min(a, b); };
  if (name == "vmax") return [](Signed a, Signed b) { return std::max(a, b); };
  if (name == "vavrg") return [](Signed a, Signed b) { return (a + b + (a + b >= 0)) >> 1; };
  if (name == "vset") {
    return [relation = take_relation(decoder)](Signed a, Signed b) { return relation.holds(a, b); };
  }
  const int mode = decoder.take_one_of({"wrap", "clamp"});
  Decoder::require(mode >= 0);
  return [=, is_left = name == "vshl"](Signed a, Signed b) {
    const Signed amount = mode == 0 ? b & 31 : std::min<Signed>(b, 32);
    return is_left ? Signed(Extension<Bits>(34, true)(Bits(a) << amount)) : a >> amount;
  };
}

// On `count` elements in each word. Their results are packed again, or joined with a third operand.
Action decode_video(Decoder& decoder, std::string_view name, int count) {
  enum Join { none = -1, sum, least, most };
  const VideoOperation operation = take_video_operation(decoder, name);
  const Type result = name == "vset" ? u32 : take_word_type(decoder);
  const Type a_type = take_word_type(decoder), b_type = take_word_type(decoder);
  const int join = decoder.take_one_of({"add", "min", "max"}), bits = 32 / count;
  const bool saturates = decoder.take("sat");
  Decoder::require(count == 1 || join <= sum);
  const std::vector<Type> operands(count == 1 && join == none ? 2 : 3, result);

  return evaluate(signature_of(decoder, result, operands), [=](const Operands& x) {
    Signed total = join == none ? 0 : Signed(x.c);
    for (int i = 0; i < count; ++i) {
      Signed value = operation(element_of(x.a, i, bits, a_type), element_of(x.b, i, bits, b_type));
      // Whatever the ISA says, a GPU saturates a whole unsigned word only from below.
      const int room = bits == 32 && !result.is_signed() ? 63 : bits;
      if (saturates) value = Signed(clamp_to(room, result.is_signed(), value));
      if (join == none) total |= Signed((value & low_bits(bits)) << i * bits);
      if (join == sum) total += value;
      if (join == least) total = std::min(total, value);
      if (join == most) total = std::max(total, value);
    }
    return Bits(total);
  });
}

}  // namespace

Action decode_packed_integers(Decoder& decoder) {
  if (is_named(decoder, {"dp4a", "dp2a"})) return decode_dot_product(decoder);
  const std::string_view name = decoder.name();
  if (is_named(decoder, {"vadd", "vsub", "vabsdiff", "vmin", "vmax", "vset", "vshl", "vshr"})) {
    return decode_video(decoder, name, 1);
  }
  if (is_named(decoder, {"vadd2", "vsub2", "vabsdiff2", "vmin2", "vmax2", "vset2", "vavrg2",
                         "vadd4", "vsub4", "vabsdiff4", "vmin4", "vmax4", "vset4", "vavrg4"})) {
    return decode_video(decoder, name.substr(0, name.size() - 1), name.back() - '0');
  }
  return nullptr;
}

}  // namespace cudasim::arithmetic
