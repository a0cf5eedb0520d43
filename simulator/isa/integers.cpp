// Sums, products, quotients and extremes of integers.

#include "isa/arithmetic.h"

namespace cudasim::arithmetic {
namespace {

// Addresses are the most common sums of all. Adding by halves saves joining and parting their rows.
Action add_long(const Signature& signature, bool subtracts) {
  const Register target = signature.target.where, first = signature.sources[0].where,
                 second = signature.sources[1].where;
  return action([=, flip = -Word(subtracts)](Warp& warp, Lanes lanes) {
    const Row *a = warp.rows(first), *b = warp.rows(second);
    Row sum[2];
    for (int lane = 0; lane < warp_size; ++lane) {
      const Word low = a[0][lane] ^ flip;  // a - b is ~(~a + b)
      const Word carry = Word(low + b[0][lane]) < low;
      sum[0][lane] = (low + b[0][lane]) ^ flip;
      sum[1][lane] = ((a[1][lane] ^ flip) + b[1][lane] + carry) ^ flip;
    }
    warp.write_rows(target, lanes, sum, true, false);
  });
}

Action decode_sum(Decoder& decoder, Type type) {
  const Signature signature = signature_of(decoder, type, {type, type});
  const bool subtracts = decoder.name() == "sub";
  if (is_pair(type)) {
    Decoder::require(!subtracts);
    return evaluate(signature, on_both_halves([](const Operands& x) { return x.a + x.b; }));
  }
  if (type == "s32" && decoder.take("sat")) {
    return evaluate(signature, [=](const Operands& x) {
      return clamp_to(32, true, Signed(subtracts ? x.a - x.b : x.a + x.b));
    });
  }
  if (type.bits == 64) return add_long(signature, subtracts);
  return subtracts ? vectorised<Word, Word, Word>(signature, std::minus<>())
                   : vectorised<Word, Word, Word>(signature, std::plus<>());
}

// mul, mad, mul24 and mad24. A product alone is run as one that adds 0.
Action decode_product(Decoder& decoder, Type type) {
  enum Part { low, high, wide };
  const int part = decoder.take_one_of({"lo", "hi", "wide"});
  const bool has_24_bits = is_named(decoder, {"mul24", "mad24"}), is_signed = type.is_signed();
  Decoder::require(part >= 0 && (!has_24_bits || (type.bits == 32 && part != wide)));
  const Type result{type.name, type.family, part == wide ? 2 * type.bits : type.bits};
  const bool adds = is_named(decoder, {"mad", "mad24"});
  Signature signature = adds ? signature_of(decoder, result, {type, type, result})
                             : signature_of(decoder, result, {type, type});
  if (!adds) signature.sources.push_back({decoder.constant(0), Extension<Bits>(result)});

  if (part == low && !has_24_bits) {
    const auto multiply_add = [](auto a, auto b, auto c) { return a * b + c; };
    return type.bits == 64 ? vectorised<Bits, Bits, Bits, Bits>(signature, multiply_add)
                           : vectorised<Word, Word, Word, Word>(signature, multiply_add);
  }
  const bool saturates = adds && part == high && type == "s32" && decoder.take("sat");
  if (type.bits == 32 && !has_24_bits && !saturates) {
    // A negative factor is 2^32 less than its bits say, which only changes the high half.
    const auto high_half = [sign = -Word(is_signed)](Word a, Word b) {
      return Word(Bits{a} * b >> 32) - (sign & ((-(a >> 31) & b) + (-(b >> 31) & a)));
    };
    if (part == high) {
      return vectorised<Word, Word, Word, Word>(
          signature, [=](Word a, Word b, Word c) { return high_half(a, b) + c; });
    }
    using Int = std::int32_t;
    return is_signed ? vectorised<Bits, Int, Int, Bits>(
                           signature, [](Int a, Int b, Bits c) { return Bits(Signed{a} * b) + c; })
                     : vectorised<Bits, Word, Word, Bits>(
                           signature, [](Word a, Word b, Bits c) { return Bits{a} * b + c; });
  }

  const Extension<Bits> factor(has_24_bits ? 24 : type.bits, is_signed);
  const int shift = part != high ? 0 : has_24_bits ? 16 : type.bits;
  return evaluate(signature, [=](const Operands& x) {
    const auto product =
        __uint128_t(number_in(factor(x.a), is_signed)) * number_in(factor(x.b), is_signed);
    const Bits sum = Bits(product >> shift) + x.c;
    return saturates ? clamp_to(32, true, Signed(sum)) : sum;
  });
}

void fail_if_zero(const Warp& warp, Lanes zeros) {
  if (!zeros) return;
  warp.machine().findings.report_failure(
      warp.location(),
      warp.describe(first_lane(zeros)) +
          " divides an integer by zero. A GPU would go on with an undefined value; "
          "the simulator ends the launch.");
  throw LaunchFailure{cudaErrorLaunchFailure};
}

// Doubles divide 32-bit numbers exactly, and several at a time.
Action divide_words(const Signature& signature, Type type, bool gives_remainder) {
  const Register target = signature.target.where, dividend = signature.sources[0].where,
                 divisor = signature.sources[1].where;
  const Word is_signed = type.is_signed(), remainder_mask = -Word(gives_remainder);
  return action([=, extend = Extension<Word>(type)](Warp& warp, Lanes lanes) {
    const Row &above = *warp.rows(dividend), &below = *warp.rows(divisor);
    fail_if_zero(warp, lanes & lanes_where([&](int lane) { return extend(below[lane]) == 0; }));
    warp.write<Word>(target, lanes, [&](int lane) {
      const Word a = extend(above[lane]), b = extend(below[lane]);
      const Word a_sign = -(a >> 31 & is_signed), b_sign = -(b >> 31 & is_signed);
      const Word a_size = (a ^ a_sign) - a_sign, b_size = std::max<Word>((b ^ b_sign) - b_sign, 1);
      const Word quotient =
          (Word(double(a_size) / double(b_size)) ^ a_sign ^ b_sign) - (a_sign ^ b_sign);
      return ((a - quotient * b) & remainder_mask) | (quotient & ~remainder_mask);
    });
  });
}

Action decode_division(Decoder& decoder, Type type) {
  const Signature signature = signature_of(decoder, type, {type, type});
  const bool gives_remainder = decoder.name() == "rem", is_signed = type.is_signed();
  if (type.bits <= 32) return divide_words(signature, type, gives_remainder);
  return action([=](Warp& warp, Lanes lanes) {
    for (const int lane : each(lanes)) {
      const Operands x = signature.read(warp, lane);
      fail_if_zero(warp, x.b == 0 ? only_lane(lane) : 0);
      const Bits quotient = Bits(number_in(x.a, is_signed) / number_in(x.b, is_signed));
      signature.write(warp, lane, gives_remainder ? x.a - quotient * x.b : quotient);
    }
  });
}

Action decode_extreme(Decoder& decoder, Type type) {
  const Signature signature = signature_of(decoder, type, {type, type});
  const bool is_max = decoder.name() == "max", is_signed = type.is_signed();
  const bool has_floor = is_signed && type.bits == 32 && decoder.take("relu");
  if (has_floor) decoder.require_architecture(90);
  if (type.bits <= 32 && !is_pair(type) && !has_floor) {
    return vectorised<Word, Word, Word>(
        signature, [flip = -Word(is_max), order = Extension<Word>(type)](Word a, Word b) {
          return (order.rank(a) ^ flip) < (order.rank(b) ^ flip) ? a : b;
        });
  }
  const Formula choose = [=](const Operands& x) {
    const Bits chosen =
        (number_in(x.a, is_signed) > number_in(x.b, is_signed)) == is_max ? x.a : x.b;
    return has_floor && Signed(chosen) < 0 ? 0 : chosen;
  };
  return evaluate(signature, is_pair(type) ? on_both_halves(choose, is_signed) : choose);
}

}  // namespace

Action decode_integer(Decoder& decoder) {
  if (!is_named(decoder, {"add", "sub", "mul", "mad", "mul24", "mad24", "div", "rem", "min", "max",
                          "abs", "neg", "sad"})) {
    return nullptr;
  }
  const Type type = decoder.take_type();
  Decoder::require(is_integer(type) && type.bits >= 16);
  if (is_pair(type)) decoder.require_architecture(90);
  if (is_named(decoder, {"add", "sub"})) return decode_sum(decoder, type);
  if (is_named(decoder, {"min", "max"})) return decode_extreme(decoder, type);

  Decoder::require(!is_pair(type));
  if (is_named(decoder, {"div", "rem"})) return decode_division(decoder, type);
  if (is_named(decoder, {"abs", "neg"})) {
    Decoder::require(type.is_signed());
    return evaluate(signature_of(decoder, type, {type}),
                    [always = decoder.name() == "neg"](const Operands& x) {
                      return always || Signed(x.a) < 0 ? -x.a : x.a;
                    });
  }
  if (decoder.name() != "sad") return decode_product(decoder, type);
  return evaluate(signature_of(decoder, type, {type, type, type}), [is_signed = type.is_signed()](
                                                                       const Operands& x) {
    return x.c + (number_in(x.a, is_signed) < number_in(x.b, is_signed) ? x.b - x.a : x.a - x.b);
  });
}

}  // namespace cudasim::arithmetic
