// Counting, finding, cutting out and moving the bits and bytes of a word.

#include "isa/arithmetic.h"

namespace cudasim::arithmetic {
namespace {

constexpr Bits not_found = 0xffffffff;

int length_of(Bits value) { return value ? 64 - __builtin_clzll(value) : 0; }

// Of a field at this position and of this length, the number of bits that are in the word.
unsigned bits_inside(Bits position, Bits length, int width) {
  return unsigned(std::min<Bits>(length, width - std::min<Bits>(position, width)));
}

Bits extract_field(const Operands& x, Type type) {
  const Bits position = x.b & 0xff, length = x.c & 0xff;
  const Bits mask = low_bits(bits_inside(position, length, type.bits));
  const bool is_negative =
      type.is_signed() && length && (x.a >> std::min<Bits>(position + length - 1, 63) & 1);
  return (x.a >> (position % 64) & mask) | (is_negative ? ~mask : 0);
}

Bits insert_field(const Operands& x, int width) {
  const Bits position = x.c & 0xff, length = x.d & 0xff;
  const Bits mask = low_bits(bits_inside(position, length, width)) << (position % 64);
  return (x.a << (position % 64) & mask) | (x.b & ~mask);
}

// The nth set bit from a base, which itself counts. A negative n looks downwards.
Bits find_nth_set(const Operands& x) {
  const Signed offset = Signed(x.c);
  if (offset == 0) return x.b < 32 && (x.a >> x.b & 1) ? x.b : not_found;
  Signed left = std::abs(offset);
  for (Bits position = x.b; position < 32; position += offset > 0 ? 1 : -1) {
    if ((x.a >> position & 1) && --left == 0) return position;
  }
  return not_found;
}

Action decode_permutation(Decoder& decoder, Type type) {
  // Each mode is short for four lists of selectors.
  static constexpr std::uint16_t selectors[][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
      {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
      {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  const int mode = decoder.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  return evaluate(signature_of(decoder, type, {type, type, type}), [=](const Operands& x) {
    return permute_bytes(x.a, x.b, mode < 0 ? x.c : selectors[mode][x.c & 3]);
  });
}

// bmsk and szext, whose counts either wrap around or stop at 32.
Action decode_mask(Decoder& decoder, Type type) {
  const int mode = decoder.take_one_of({"wrap", "clamp"});
  Decoder::require(mode >= 0);
  const auto count = [=](Bits given) {
    return unsigned(mode == 0 ? given % 32 : std::min<Bits>(given, 32));
  };
  const Signature signature = signature_of(decoder, type, {type, u32});
  if (decoder.name() == "bmsk") {
    return evaluate(signature,
                    [=](const Operands& x) { return low_bits(count(x.b)) << count(x.a); });
  }
  return evaluate(signature, [=](const Operands& x) {
    return count(x.b) ? Extension<Bits>(int(count(x.b)), type.is_signed())(x.a) : 0;
  });
}

}  // namespace

Bits reverse_bits(Bits value, int width) {
  value = __builtin_bswap64(value);
  value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
  value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
  value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
  return value >> (64 - width);
}

// A selector of 8 or more fills its byte with the sign of the one that it names.
Bits permute_bytes(Bits low, Bits high, Bits selectors) {
  Bits result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const Bits byte = (high << 32 | low) >> 8 * (selectors & 7) & 0xff;
    result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

Action decode_bit_field(Decoder& decoder) {
  if (!is_named(decoder,
                {"popc", "clz", "brev", "bfind", "bfe", "bfi", "bmsk", "szext", "fns", "prmt"}))
    return nullptr;
  const std::string_view name = decoder.name();
  const Type type = decoder.take_type();
  const int width = type.bits;
  const bool has_sign = is_named(decoder, {"bfind", "bfe", "szext"});
  Decoder::require(width >= 32 && !is_pair(type) &&
                   (has_sign ? is_integer(type) : type.family == 'b'));

  if (name == "popc") {
    return evaluate(signature_of(decoder, u32, {type}),
                    [](const Operands& x) { return Bits(__builtin_popcountll(x.a)); });
  }
  if (name == "clz") {
    return evaluate(signature_of(decoder, u32, {type}),
                    [=](const Operands& x) { return Bits(width - length_of(x.a)); });
  }
  if (name == "brev") {
    return evaluate(signature_of(decoder, type, {type}),
                    [=](const Operands& x) { return reverse_bits(x.a, width); });
  }
  if (name == "bfind") {
    return evaluate(signature_of(decoder, u32, {type}),
                    [=, from_top = decoder.take("shiftamt")](const Operands& x) {
                      const int length =
                          length_of(type.is_signed() && Signed(x.a) < 0 ? ~x.a : x.a);
                      return length == 0 ? not_found : Bits(from_top ? width - length : length - 1);
                    });
  }
  if (name == "bfe") {
    return evaluate(signature_of(decoder, type, {type, u32, u32}),
                    [=](const Operands& x) { return extract_field(x, type); });
  }
  if (name == "bfi") {
    return evaluate(signature_of(decoder, type, {type, type, u32, u32}),
                    [=](const Operands& x) { return insert_field(x, width); });
  }

  Decoder::require(width == 32);
  if (name == "fns") return evaluate(signature_of(decoder, type, {type, u32, s32}), find_nth_set);
  return name == "prmt" ? decode_permutation(decoder, type) : decode_mask(decoder, type);
}

}  // namespace cudasim::arithmetic
