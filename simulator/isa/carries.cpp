// Arithmetic on numbers of several words: add.cc, addc, sub.cc, subc, mad.cc and madc.

#include "isa/arithmetic.h"

namespace cudasim::arithmetic {
namespace {

struct CarryFlags {
  Row of_lane{};
};

}  // namespace

// The hardware subtracts by adding ~b + 1, so after a subtraction the flag means "no borrow".
Action decode_carry(Decoder& decoder) {
  const bool reads_flag = is_named(decoder, {"addc", "subc", "madc"});
  if (!reads_flag && !(is_named(decoder, {"add", "sub", "mad"}) && decoder.statement().has("cc")))
    return nullptr;
  const bool writes_flag = decoder.take("cc"), subtracts = is_named(decoder, {"sub", "subc"});
  const bool multiplies = is_named(decoder, {"mad", "madc"});
  const Type type = decoder.take_type();
  const int half = multiplies ? decoder.take_one_of({"lo", "hi"}) : 0;
  Decoder::require(is_integer(type) && type.bits >= 32 && !is_pair(type) && half >= 0);
  const Signature signature =
      signature_of(decoder, type, std::vector<Type>(multiplies ? 3 : 2, type));

  return action([=](Warp& warp, Lanes lanes) {
    Row& flags = warp.part<CarryFlags>().of_lane;
    const Bits mask = low_bits(type.bits);
    for (const int lane : each(lanes)) {
      const Operands x = signature.read(warp, lane);
      Bits first = x.a, second = subtracts ? ~x.b : x.b;
      if (multiplies) {
        const auto product =
            __uint128_t(number_in(x.a, type.is_signed())) * number_in(x.b, type.is_signed());
        first = Bits(product >> half * type.bits);
        second = x.c;
      }
      const Wide sum =
          Wide{first & mask} + (second & mask) + (reads_flag ? flags[lane] : Word{subtracts});
      signature.write(warp, lane, Bits(sum));
      if (writes_flag) flags[lane] = Word(sum >> type.bits);
    }
  });
}

}  // namespace cudasim::arithmetic
