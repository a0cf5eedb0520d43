#include "isa/matrix.h"

#include <cstdio>

namespace cudasim {

ProductShape take_product_shape(Decoder& decoder) {
  const std::string text(decoder.take_starting_with("m").value_or(""));
  ProductShape shape{};
  int end = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): two digits cannot overflow
  std::sscanf(text.c_str(), "m%2dn%2dk%2d%n", &shape.m, &shape.n, &shape.k, &end);
  Decoder::require(end == int(text.size()) && shape.m > 0 && shape.n > 0 && shape.k > 0);
  return shape;
}

void require_wmma_form(Decoder& decoder, ProductShape shape, Type type, bool is_sum) {
  const auto [m, n, k] = shape;
  if (k == 16) {
    Decoder::require(m * n == 256 && m >= 8 && n >= 8);
    Decoder::require(type == "f16" || (is_sum ? type == "f32" || type == "s32"
                                              : type == "bf16" || type == "s8" || type == "u8"));
  } else if (k == 8) {
    Decoder::require(m == 16 && n == 16 && type == (is_sum ? "f32" : "tf32"));
  } else {
    Decoder::require(m == 8 && n == 8 && k == 4 && type == "f64");
  }
  if (k != 16 || type == "bf16") decoder.require_architecture(80);
}

Action decode_matrix(Decoder& decoder) {
  const std::string_view name = decoder.name();
  const bool is_move = name == "ldmatrix" || name == "stmatrix" || name == "movmatrix";
  if (!is_move && name != "mma" && name != "wmma") return nullptr;
  Decoder::require(decoder.take("sync") && decoder.take("aligned"));
  if (is_move) return decode_matrix_move(decoder);
  if (name == "mma") return decode_mma(decoder);
  return decoder.take("mma") ? decode_wmma_product(decoder) : decode_wmma_transfer(decoder);
}

}  // namespace cudasim
