#include "isa/arithmetic.h"

namespace cudasim {

bool arithmetic::is_named(const Decoder& decoder, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), decoder.name()) != names.end();
}

Action decode_arithmetic(Decoder& decoder) {
  using namespace arithmetic;
  // Floats and carries come before plain integers, whose names they share.
  for (const auto family :
       {decode_conversion, decode_comparison, decode_float, decode_carry, decode_integer,
        decode_logic, decode_bit_field, decode_packed_integers}) {
    if (Action decoded = family(decoder)) return decoded;
  }
  return nullptr;
}

}  // namespace cudasim
