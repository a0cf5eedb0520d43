// mma and wmma.mma: d = a * b + c. Tensor Cores round on the way as they please, so the last bits
// of a sum of floats may differ. Neither instruction touches memory, so neither orders the lanes.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "isa/matrix_fragment.h"
#include "isa/small_floats.h"

namespace cudasim {
namespace {

class MatrixProduct {
 public:
  struct Types {
    Type d, a, b, c;
  };

  MatrixProduct(Decoder& decoder, ProductShape shape, const Types& types, bool is_wmma,
                bool saturates)
      : shape_(shape),
        d_(MatrixFragment::sum, shape, types.d, is_wmma),
        a_(MatrixFragment::a, shape, types.a, is_wmma),
        b_(MatrixFragment::b, shape, types.b, is_wmma),
        c_(MatrixFragment::sum, shape, types.c, is_wmma),
        a_values_(table_for(types.a)),
        b_values_(table_for(types.b)),
        c_values_(table_for(types.c)),
        form_(types.d.bits == 64 ? Form::doubles
              : types.d == "s32" ? Form::integers
                                 : Form::floats),
        saturates_(saturates) {
    Decoder::require(decoder.operand_count() == 4);
    d_.take_targets(decoder, 0);
    a_.take_sources(decoder, 1);
    b_.take_sources(decoder, 2);
    c_.take_sources(decoder, 3);
  }

  void run(Warp& warp) const {
    if (form_ == Form::doubles) return run_on_doubles(warp);
    // Floats hold each product exactly, and each sum of products of integers.
    alignas(32) float a[most_inputs], b[most_inputs], sums[most_sums];
    unpack(warp, a_, a_values_, a);
    unpack(warp, b_, b_values_, b);
    multiply(a, b, sums);
    form_ == Form::integers ? add_integers(warp, sums) : add_floats(warp, sums);
  }

 private:
  enum class Form { floats, integers, doubles };
  static constexpr int most_inputs = 16 * 64, most_sums = 256;

  template <class To, class From>
  static To same_bits(From from) {
    return __builtin_bit_cast(To, from);
  }

  static const float* table_for(Type type) {
    return type.bits <= 16 ? value_table_of(type) : nullptr;
  }

  static void unpack(const Warp& warp, const MatrixFragment& fragment, const float* table,
                     float* values) {
    if (table)
      return fragment.read(warp,
                           [=](int place, std::uint32_t bits) { values[place] = table[bits]; });
    const std::uint32_t used = fragment.type == "tf32" ? 0xffffe000 : 0xffffffff;
    fragment.read(warp, [=](int place, std::uint32_t bits) {
      values[place] = same_bits<float>(bits & used);
    });
  }

  // Eight rows of eight sums at a time, which fill a processor's vector units.
  void multiply(const float* a, const float* b, float* sums) const {
    using Eight = float __attribute__((vector_size(32), may_alias));
    const std::ptrdiff_t m = shape_.m, n = shape_.n, k = shape_.k;
    for (std::ptrdiff_t top = 0; top < m; top += 8) {
      for (std::ptrdiff_t left = 0; left < n; left += 8) {
        Eight block[8] = {};
        for (std::ptrdiff_t i = 0; i < k; ++i) {
          const Eight across = *reinterpret_cast<const Eight*>(b + i * n + left);
#pragma GCC unroll 8
          for (int row = 0; row < 8; ++row) block[row] += a[(top + row) * k + i] * across;
        }
        for (int row = 0; row < 8; ++row)
          *reinterpret_cast<Eight*>(sums + (top + row) * n + left) = block[row];
      }
    }
  }

  void add_floats(Warp& warp, float* sums) const {
    float c[most_sums];
    unpack(warp, c_, c_values_, c);
    const int count = shape_.m * shape_.n;
    const float not_a_number = saturates_ ? 0 : same_bits<float>(0x7fffffff);
    for (int i = 0; i < count; ++i) {
      const float sum = sums[i] + c[i];
      sums[i] = sum == sum ? sum : not_a_number;
    }
    if (saturates_) {
      for (int i = 0; i < count; ++i) sums[i] = std::clamp(sums[i], -FLT_MAX, FLT_MAX);
    }
    if (d_.type.bits == 32)
      return d_.write(warp, [=](int place) { return same_bits<std::uint32_t>(sums[place]); });
    d_.write(warp, [&](int place) {
      return narrow(SmallFloat::f16, sums[place], Rounding::nearest_even, saturates_);
    });
  }

  void add_integers(Warp& warp, const float* products) const {
    std::uint32_t sums[most_sums];
    c_.read(warp, [&](int place, std::uint32_t bits) {
      const std::int64_t sum = std::int32_t(bits) + std::int64_t(products[place]);
      sums[place] =
          std::uint32_t(saturates_ ? std::clamp<std::int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
    });
    d_.write(warp, [&](int place) { return sums[place]; });
  }

  void run_on_doubles(Warp& warp) const {
    double a[most_inputs], b[most_inputs], c[most_sums];
    for (const auto& [fragment, values] : {std::pair{&a_, &a[0]}, {&b_, b}, {&c_, c}}) {
      fragment->read(warp, [to = values](int place, std::uint64_t bits) {
        to[place] = same_bits<double>(bits);
      });
    }
    d_.write(warp, [&](int place) {
      const int row = place / shape_.n, column = place % shape_.n;
      double sum = c[place];
      for (int i = 0; i < shape_.k; ++i)
        sum = std::fma(a[row * shape_.k + i], b[i * shape_.n + column], sum);
      return same_bits<std::uint64_t>(sum);
    });
  }

  ProductShape shape_;
  MatrixFragment d_, a_, b_, c_;
  const float *a_values_, *b_values_, *c_values_;  // null for types of 32 bits or more
  Form form_;
  bool saturates_;
};

Action product_action(MatrixProduct product, const char* name) {
  return action([product = std::move(product), name](Warp& warp, Lanes lanes) {
    if (warp.gather(lanes, name)) product.run(warp);
  });
}

bool sums_suit_inputs(const MatrixProduct::Types& types) {
  const auto suits = [&](Type sum) {
    if (types.a.family != 'f') return sum == "s32";
    if (types.a == "f64") return sum == "f64";
    return sum == "f32" || (sum == "f16" && (types.a == "f16" || types.a.bits == 8));
  };
  return suits(types.c) && suits(types.d);
}

// The first architecture whose mma has this shape for this type.
int least_architecture_for_mma(ProductShape shape, Type input) {
  const auto [m, n, k] = shape;
  const int bits = k * input.bits;  // of a row
  const bool is_small = m == 8 && n == 8,
             is_usual = m == 16 && n == 8 && (bits == 128 || bits == 256);
  if (input == "s8" || input == "u8" || input == "s4" || input == "u4") {
    Decoder::require(is_usual || (is_small && bits == 128));
    return is_small ? 75 : 80;
  }
  if (input == "f64") {
    Decoder::require(is_small ? k == 4 : m == 16 && n == 8 && (k == 4 || k == 8 || k == 16));
    return is_small ? 80 : 90;
  }
  Decoder::require(is_usual);
  if (input == "e4m3" || input == "e5m2") return 89;
  Decoder::require(input == "f16" || input == "bf16" || input == "tf32");
  return input == "f16" && k == 8 ? 75 : 80;
}

}  // namespace

Action decode_mma(Decoder& decoder) {
  const ProductShape shape = take_product_shape(decoder);
  Decoder::require(decoder.take_one_of({"row", "col"}) == 0 && decoder.take("col"));
  const MatrixProduct::Types types{decoder.take_type(), decoder.take_type(), decoder.take_type(),
                                   decoder.take_type()};
  const int least = least_architecture_for_mma(shape, types.a);
  decoder.require_architecture(least);
  // Signed and unsigned integers may be mixed, and so may the two floats of 8 bits.
  const bool may_mix = types.a.bits <= 8 && types.a.bits == types.b.bits &&
                       least == least_architecture_for_mma(shape, types.b);
  Decoder::require((may_mix || types.a == types.b.name) && sums_suit_inputs(types));
  if (types.a == "f64") decoder.take("rn");
  const bool saturates = types.d == "s32" && decoder.take("satfinite");
  return product_action({decoder, shape, types, false, saturates}, "mma.sync");
}

Action decode_wmma_product(Decoder& decoder) {
  // A fragment's registers are the same whichever way it lay in memory.
  Decoder::require(decoder.take_one_of({"row", "col"}) >= 0 &&
                   decoder.take_one_of({"row", "col"}) >= 0);
  const ProductShape shape = take_product_shape(decoder);
  const bool saturates = decoder.take("satfinite");
  decoder.take("rn");

  // For halves, only the types of d and c are given.
  const Type d = decoder.take_type(), second = decoder.take_type(), half{"f16", 'f', 16};
  const MatrixProduct::Types types =
      decoder.has_modifiers_left()
          ? MatrixProduct::Types{d, second, decoder.take_type(), decoder.take_type()}
          : MatrixProduct::Types{d, half, half, second};
  Decoder::require(types.a == types.b.name && sums_suit_inputs(types));
  require_wmma_form(decoder, shape, types.a, false);
  return product_action({decoder, shape, types, true, saturates}, "a WMMA call");
}

}  // namespace cudasim
